package dev.waypost.history;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.job.DeadLetterAction;
import dev.waypost.history.job.EndDelayAction;
import dev.waypost.history.job.MessageSelection;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.MessageState;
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
class RandomHistoryTest {
    private static final int LIMIT = 2;

    private final Map<String, MessageState> states = new LinkedHashMap<>();
    private final Map<String, Integer> failures = new HashMap<>();
    private final Map<String, Long> unacked = new LinkedHashMap<>();
    private TestHistory fixture;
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
        fixture = new TestHistory(keepsAll ? Long.MAX_VALUE : 8192);
        client = fixture.broker.connect();
        client.declare("q", table("x-delivery-limit", LIMIT));
        client.declare("q.dead");

        for (int step = 0; step < 250; step++) {
            step();
            fixture.history().index();
        }

        QueueView queue = fixture.broker.ask(admin -> admin.views().findQueue("/", "q"));
        assertThat(List.of(
                        queue.ready(),
                        queue.unacked(),
                        queue.delayed(),
                        queue.deadQueue().messages()))
                .isEqualTo(Stream.of(MessageState.QUEUED, MessageState.UNACKED, MessageState.DELAYED, MessageState.DEAD)
                        .map(state -> (long) in(state).size())
                        .toList());
        for (MessageState state : MessageState.values()) {
            boolean isLive = state.status() != null || state == MessageState.DEAD;
            if (keepsAll || isLive) {
                assertThat(fixture.ids(null, state)).as("%s", state).containsExactlyInAnyOrderElementsOf(in(state));
                in(state)
                        .forEach(id ->
                                assertThat(fixture.traceOf(id).state()).as(id).isEqualTo(state));
            } else {
                assertThat(fixture.ids(null, state))
                        .as("%s", state)
                        .doesNotHaveDuplicates()
                        .allMatch(id -> states.get(id) == state);
            }
        }
    }

    private void step() {
        switch (random.nextInt(12)) {
            case 0, 1, 2 -> publish("q", TestHistory.NO_HEADERS, MessageState.QUEUED);
            case 3 -> publish("q", table("x-deliver-in", 86_400_000), MessageState.DELAYED);
            case 4, 5, 6 -> take();
            case 7, 8, 9 -> any(MessageState.UNACKED).ifPresent(this::settle);
            case 10 -> runBulkActions();
            default -> purgeCrashOrMisroute();
        }
    }

    private void publish(String queue, FieldTable headers, MessageState state) {
        String id = "m" + states.size();
        client.publish(messageWithId(id, queue, "x".repeat(random.nextInt(900)), headers));
        states.put(id, state);
    }

    private void take() {
        if (client.call(new Request.Get("q", false)) instanceof Event.Got got) {
            String id = got.message().properties().text(MessageProperty.MESSAGE_ID);
            assertThat(states.put(id, MessageState.UNACKED)).isEqualTo(MessageState.QUEUED);
            unacked.put(id, got.deliveryTag());
        }
    }

    private void settle(String id) {
        boolean acks = random.nextInt(4) == 0;
        client.settle(unacked.remove(id), acks ? Request.AckType.ACK : Request.AckType.NACK_REQUEUE);
        states.put(
                id,
                acks
                        ? MessageState.ACKED
                        : failures.merge(id, 1, Integer::sum) > LIMIT ? MessageState.DEAD : MessageState.QUEUED);
    }

    private void runBulkActions() {
        boolean letsLive = random.nextBoolean();
        any(MessageState.DELAYED).ifPresent(id -> {
            fixture.run(new EndDelayAction(
                    new MessageSelection(List.of(fixture.traceOf(id).ref()), SearchFilter.ALL), !letsLive));
            states.put(id, letsLive ? MessageState.QUEUED : MessageState.CANCELLED);
        });
        any(MessageState.DEAD).ifPresent(id -> {
            fixture.run(new DeadLetterAction(
                    "q.dead",
                    new DeadLetterAction.DeadLetterFilter(
                            Set.of(fixture.traceOf(id).ref()), null, null, null, Long.MAX_VALUE),
                    letsLive));
            states.put(id, letsLive ? MessageState.QUEUED : MessageState.DISCARDED);
            failures.remove(id);
        });
    }

    private void purgeCrashOrMisroute() {
        switch (random.nextInt(5)) {
            case 0 -> {
                client.call(new Request.PurgeQueue("q"));
                in(MessageState.QUEUED).forEach(id -> states.put(id, MessageState.DISCARDED));
            }
            case 1 -> {
                fixture.crash();
                client = fixture.broker.connect();
                in(MessageState.UNACKED).forEach(id -> states.put(id, MessageState.QUEUED));
            }
            default -> publish("nowhere", TestHistory.NO_HEADERS, MessageState.UNROUTABLE);
        }
    }

    private List<String> in(MessageState state) {
        return states.keySet().stream().filter(id -> states.get(id) == state).toList();
    }

    private Optional<String> any(MessageState state) {
        List<String> ids = in(state);
        return ids.isEmpty() ? Optional.empty() : Optional.of(ids.get(random.nextInt(ids.size())));
    }
}
