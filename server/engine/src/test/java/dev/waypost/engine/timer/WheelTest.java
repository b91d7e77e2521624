package dev.waypost.engine.timer;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.State;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class WheelTest {
    @Property(seed = "1", tries = 25)
    void timersFireAtTheirTimeAndTiesInTheOrderTheyWereSet(@ForAll long seed) {
        Random random = new Random(seed);
        TestBroker broker = TestBroker.started();
        TestClient client = broker.connect();
        client.declare("q");
        NavigableMap<Long, List<String>> waiting = new TreeMap<>();

        for (int step = 0; step < 300 || !waiting.isEmpty(); step++) {
            if (step < 300 && (waiting.isEmpty() || random.nextInt(4) > 0)) {
                long dueAtMillis = broker.nowMillis() + 1 + span(random);
                Long tie = waiting.floorKey(dueAtMillis);
                dueAtMillis = tie != null && random.nextBoolean() ? tie : dueAtMillis;
                client.publish("q", "m" + step, table("x-deliver-at", dueAtMillis));
                waiting.computeIfAbsent(dueAtMillis, unused -> new ArrayList<>())
                        .add("m" + step);
                continue;
            }
            // To just before the next timer, onto it, or past several.
            broker.setClock(waiting.firstKey() + (random.nextInt(8) == 0 ? span(random) : -random.nextInt(2)));
            if (random.nextInt(10) == 0) {
                broker.restart();
                client = broker.connect();
            }
            broker.settle();
            NavigableMap<Long, List<String>> due = waiting.headMap(broker.nowMillis(), true);
            assertThat(client.drain("q"))
                    .isEqualTo(due.values().stream().flatMap(List::stream).toList());
            due.clear();
        }
    }

    @Example
    void aWheelWithABurstOrAStuckTimerHoldsUpNoOther() {
        Schedule schedule = new Schedule(() -> {}, () -> true);
        List<Long> fired = new ArrayList<>();
        schedule.setTime(1000);
        State state = new State(TestBroker.started().store(), new Agenda());
        Wheels wheels = new Wheels(state.delayTimers, schedule, (wheelId, timer) -> wheelId != 1 && fired.add(wheelId));
        Timer timer = new Timer(1010, 1, new Place(0, 0, new Entry(1, 1, 1, false, false, 1000, 1010, 0)));
        wheels.set(1, timer, false);
        Collections.nCopies(100, timer).forEach(each -> wheels.set(2, each, false));
        wheels.set(3, timer, false);

        schedule.setTime(1010);
        IntStream.range(0, 3).forEach(round -> schedule.runDue());

        assertThat(fired).containsExactly(2L, 3L);
    }

    /** From milliseconds to eight years, with each order of magnitude equally likely. */
    private static long span(Random random) {
        return random.nextLong(1L << random.nextInt(1, 39));
    }

    @Example
    void timersThatAreStillDueFireThoughTheClockIsSetBack() {
        Schedule schedule = new Schedule();
        List<Timer> fired = new ArrayList<>();
        schedule.setTime(1000);
        State state = new State(TestBroker.started().store(), new Agenda());
        Wheels wheels = new Wheels(state.expiryTimers, schedule, (wheelId, timer) -> fired.add(timer));
        Timer timer = new Timer(1010, 1, new Place(0, 0, new Entry(1, 1, 1, false, false, 1000, 1010, 0)));
        int moreThanOneRoundFires = 1100;
        Collections.nCopies(moreThanOneRoundFires, timer).forEach(each -> wheels.set(1, each, false));
        schedule.setTime(3_600_000);
        schedule.runDue();
        assertThat(fired).hasSizeBetween(1, moreThanOneRoundFires - 1);

        schedule.setTime(1020);
        schedule.runDue();

        assertThat(fired).hasSize(moreThanOneRoundFires);
    }
}
