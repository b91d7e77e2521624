package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Everything that a disk holds, found by recovering a broker from it and emptying each queue. */
record RecoveredQueues(Map<SimulationQueue, List<ObservedMessage>> queues) {
    private static final long BEFORE_ANY_EXPIRY_MILLIS = SimulatedEngine.START_MILLIS / 2;
    private static final Comparator<ObservedMessage> ANY_ORDER = Comparator.comparing(ObservedMessage::queue)
            .thenComparingLong(observed -> observed.generated().id());

    /** Changes the disk, so give it a copy. */
    static RecoveredQueues of(SimulatedDisk disk, long nowMillis) {
        SimulatedEngine broker = new SimulatedEngine(
                disk,
                StoreSettings.withRetention(new Retention(Long.MAX_VALUE, Long.MAX_VALUE)),
                0,
                BEFORE_ANY_EXPIRY_MILLIS);
        broker.start();
        // Drops come first. Otherwise which messages a full queue drops depends on how soon its timers are read.
        broker.runUntilIdle();
        broker.setClock(nowMillis);
        broker.runUntilIdle();
        Map<SimulationQueue, List<ObservedMessage>> queues = new EnumMap<>(SimulationQueue.class);
        for (SimulationQueue queue : SimulationQueue.values()) {
            TestClient client = broker.connect();
            Event answer = client.call(new Request.Consume(queue.name(), "", false, false, FieldTable.EMPTY));
            if (answer instanceof Event.ConsumerTag) {
                List<ObservedMessage> observed = new ArrayList<>();
                for (Event.Delivered delivered : client.take(Event.Delivered.class)) {
                    GeneratedMessage.checkIntact(delivered.message(), broker.bodyOf(delivered.message()));
                    observed.add(ObservedMessage.of(queue, delivered.message(), delivered.redelivered()));
                }
                queues.put(queue, observed);
            }
        }
        // Messages are dead-lettered here in the order in which their queues' reads arrive, which varies.
        queues.getOrDefault(SimulationQueue.DEAD, new ArrayList<>()).sort(ANY_ORDER);
        return new RecoveredQueues(queues);
    }

    /** Recovers the disk again from its journal alone, which has to be complete, and compares the results. */
    void checkSameAsFullReplay(SimulatedDisk disk, long nowMillis) {
        disk.list().stream().filter(name -> !name.startsWith("journal-")).forEach(disk::delete);
        RecoveredQueues replayed = of(disk, nowMillis);
        Invariant same = Invariant.CHECKPOINT_PLUS_REPLAY_EQUALS_FULL_REPLAY;
        same.check(queues.keySet().equals(replayed.queues.keySet()), "other queues", replayed.queues.keySet());
        queues.forEach((queue, held) -> {
            List<ObservedMessage> other = replayed.queues.get(queue);
            int at = Arrays.mismatch(held.toArray(), other.toArray());
            same.check(
                    at < 0,
                    queue + " differs from its message " + at + " on",
                    Stream.of(held, other)
                            .map(list -> list.stream().skip(Math.max(at, 0)).findFirst())
                            .toList());
        });
    }

    boolean has(SimulationQueue queue) {
        return queues.containsKey(queue);
    }

    List<ObservedMessage> all() {
        return queues.values().stream().flatMap(List::stream).toList();
    }
}
