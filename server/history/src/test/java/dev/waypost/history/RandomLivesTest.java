package dev.waypost.history;

import static dev.waypost.engine.harness.Samples.identified;
import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.view.QueueView;
import dev.waypost.history.job.Clear;
import dev.waypost.history.job.EndDelay;
import dev.waypost.history.job.Selection;
import dev.waypost.history.search.Filter;
import dev.waypost.history.story.State;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random traffic, bulk actions and crashes, after which history must agree with a plain model. */
class RandomLivesTest {
    private static final int LIMIT = 2;

    private final Map<String, State> states = new LinkedHashMap<>();
    private final Map<String, Integer> failures = new HashMap<>();
    private final Map<String, Long> held = new LinkedHashMap<>();
    private Archive archive;
    private TestClient client;
    private Random random;

    static LongStream seeds() {
        // With the extra seeds, a message is dead-lettered or redriven just as its earlier facts leave history.
        return LongStream.concat(LongStream.range(0, Long.getLong("simulation.runs", 20)), LongStream.of(75, 107, 113));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void historyAgreesWithTheModel(long seed) {
        boolean keepsAll = seed % 2 == 0;
        random = new Random(seed);
        archive = new Archive(keepsAll ? Long.MAX_VALUE : 8192);
        client = archive.broker.connect();
        client.declare("q", table("x-delivery-limit", LIMIT));
        client.declare("q.dead");

        for (int step = 0; step < 250; step++) {
            step();
            archive.history().index();
        }

        QueueView queue = archive.broker.ask(office -> office.views().findQueue("/", "q"));
        assertThat(List.of(
                        queue.ready(),
                        queue.unacked(),
                        queue.delayed(),
                        queue.deadQueue().messages()))
                .isEqualTo(Stream.of(State.QUEUED, State.UNACKED, State.DELAYED, State.DEAD)
                        .map(state -> (long) in(state).size())
                        .toList());
        for (State state : State.values()) {
            boolean isLive = state.spot() != null || state == State.DEAD;
            if (keepsAll || isLive) {
                assertThat(archive.ids(null, state)).as("%s", state).containsExactlyInAnyOrderElementsOf(in(state));
                in(state)
                        .forEach(id ->
                                assertThat(archive.story(id).state()).as(id).isEqualTo(state));
            } else {
                assertThat(archive.ids(null, state))
                        .as("%s", state)
                        .doesNotHaveDuplicates()
                        .allMatch(id -> states.get(id) == state);
            }
        }
    }

    private void step() {
        switch (random.nextInt(12)) {
            case 0, 1, 2 -> publish("q", Archive.NO_HEADERS, State.QUEUED);
            case 3 -> publish("q", table("x-deliver-in", 86_400_000), State.DELAYED);
            case 4, 5, 6 -> take();
            case 7, 8, 9 -> any(State.UNACKED).ifPresent(this::settle);
            case 10 -> intervene();
            default -> upset();
        }
    }

    private void publish(String queue, FieldTable headers, State state) {
        String id = "m" + states.size();
        client.publish(identified(id, queue, "x".repeat(random.nextInt(900)), headers));
        states.put(id, state);
    }

    private void take() {
        if (client.call(new Request.Get("q", false)) instanceof Event.Got got) {
            String id = got.message().properties().text(Property.MESSAGE_ID);
            assertThat(states.put(id, State.UNACKED)).isEqualTo(State.QUEUED);
            held.put(id, got.deliveryTag());
        }
    }

    private void settle(String id) {
        boolean acks = random.nextInt(4) == 0;
        client.settle(held.remove(id), acks ? Request.Verdict.ACK : Request.Verdict.REQUEUE);
        states.put(id, acks ? State.ACKED : failures.merge(id, 1, Integer::sum) > LIMIT ? State.DEAD : State.QUEUED);
    }

    private void intervene() {
        boolean letsLive = random.nextBoolean();
        any(State.DELAYED).ifPresent(id -> {
            archive.run(new EndDelay(new Selection(List.of(archive.story(id).ref()), Filter.ALL), !letsLive));
            states.put(id, letsLive ? State.QUEUED : State.CANCELLED);
        });
        any(State.DEAD).ifPresent(id -> {
            archive.run(new Clear(
                    "q.dead",
                    new Clear.Choice(Set.of(archive.story(id).ref()), null, null, null, Long.MAX_VALUE),
                    letsLive));
            states.put(id, letsLive ? State.QUEUED : State.DISCARDED);
            failures.remove(id);
        });
    }

    private void upset() {
        switch (random.nextInt(5)) {
            case 0 -> {
                client.call(new Request.PurgeQueue("q"));
                in(State.QUEUED).forEach(id -> states.put(id, State.DISCARDED));
            }
            case 1 -> {
                archive.crash();
                client = archive.broker.connect();
                in(State.UNACKED).forEach(id -> states.put(id, State.QUEUED));
            }
            default -> publish("nowhere", Archive.NO_HEADERS, State.UNROUTABLE);
        }
    }

    private List<String> in(State state) {
        return states.keySet().stream().filter(id -> states.get(id) == state).toList();
    }

    private Optional<String> any(State state) {
        List<String> ids = in(state);
        return ids.isEmpty() ? Optional.empty() : Optional.of(ids.get(random.nextInt(ids.size())));
    }
}
