package dev.waypost.engine.storage;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.store.index.IndexEntry;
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

class TimingWheelTest {
    @Property(seed = "1", tries = 25)
    void timersFireAtTheirTimeAndTiesInTheOrderTheyWereSet(@ForAll long seed) {
        Random random = new Random(seed);
        SimulatedEngine broker = SimulatedEngine.started();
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
            broker.runUntilIdle();
            NavigableMap<Long, List<String>> due = waiting.headMap(broker.nowMillis(), true);
            assertThat(client.drain("q"))
                    .isEqualTo(due.values().stream().flatMap(List::stream).toList());
            due.clear();
        }
    }

    @Example
    void aWheelWithABurstOrAStuckTimerHoldsUpNoOther() {
        EngineClock clock = new EngineClock(() -> {}, () -> true);
        List<Long> fired = new ArrayList<>();
        clock.setTime(1000);
        DurableState state = new DurableState(SimulatedEngine.started().store(), new RunnableQueues());
        TimingWheels wheels =
                new TimingWheels(state.delayTimers, clock, (wheelId, timer) -> wheelId != 1 && fired.add(wheelId));
        MessageTimer timer = new MessageTimer(
                1010, 1, new QueuedMessage(0, 0, new IndexEntry(1, 1, 1, false, false, 1000, 1010, 0)));
        wheels.set(1, timer, false);
        Collections.nCopies(100, timer).forEach(each -> wheels.set(2, each, false));
        wheels.set(3, timer, false);

        clock.setTime(1010);
        IntStream.range(0, 3).forEach(round -> clock.runDue());

        assertThat(fired).containsExactly(2L, 3L);
    }

    /** From milliseconds to eight years, with each order of magnitude equally likely. */
    private static long span(Random random) {
        return random.nextLong(1L << random.nextInt(1, 39));
    }

    @Example
    void timersThatAreStillDueFireThoughTheClockIsSetBack() {
        EngineClock clock = new EngineClock();
        List<MessageTimer> fired = new ArrayList<>();
        clock.setTime(1000);
        DurableState state = new DurableState(SimulatedEngine.started().store(), new RunnableQueues());
        TimingWheels wheels = new TimingWheels(state.expiryTimers, clock, (wheelId, timer) -> fired.add(timer));
        MessageTimer timer = new MessageTimer(
                1010, 1, new QueuedMessage(0, 0, new IndexEntry(1, 1, 1, false, false, 1000, 1010, 0)));
        int moreThanOneRoundFires = 1100;
        Collections.nCopies(moreThanOneRoundFires, timer).forEach(each -> wheels.set(1, each, false));
        clock.setTime(3_600_000);
        clock.runDue();
        assertThat(fired).hasSizeBetween(1, moreThanOneRoundFires - 1);

        clock.setTime(1020);
        clock.runDue();

        assertThat(fired).hasSize(moreThanOneRoundFires);
    }
}
