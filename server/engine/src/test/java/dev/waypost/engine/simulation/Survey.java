package dev.waypost.engine.simulation;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.TestBroker;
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
record Survey(Map<QueueKind, List<Sighting>> queues) {
    private static final long BEFORE_ANY_EXPIRY_MILLIS = TestBroker.START_MILLIS / 2;
    private static final Comparator<Sighting> ANY_ORDER = Comparator.comparing(Sighting::queue)
            .thenComparingLong(sighting -> sighting.letter().id());

    /** Changes the disk, so give it a copy. */
    static Survey of(SimulatedDisk disk, long nowMillis) {
        TestBroker broker = new TestBroker(
                disk,
                StoreSettings.keeping(new Retention(Long.MAX_VALUE, Long.MAX_VALUE)),
                0,
                BEFORE_ANY_EXPIRY_MILLIS);
        broker.start();
        // Drops come first. Otherwise which messages a full queue drops depends on how soon its timers are read.
        broker.settle();
        broker.setClock(nowMillis);
        broker.settle();
        Map<QueueKind, List<Sighting>> queues = new EnumMap<>(QueueKind.class);
        for (QueueKind queue : QueueKind.values()) {
            TestClient client = broker.connect();
            Event answer = client.call(new Request.Consume(queue.name(), "", false, false, FieldTable.EMPTY));
            if (answer instanceof Event.ConsumerTag) {
                List<Sighting> sightings = new ArrayList<>();
                for (Event.Delivered delivered : client.take(Event.Delivered.class)) {
                    Letter.checkIntact(delivered.message(), broker.bodyOf(delivered.message()));
                    sightings.add(Sighting.of(queue, delivered.message(), delivered.redelivered()));
                }
                queues.put(queue, sightings);
            }
        }
        // Messages are dead-lettered here in the order in which their queues' reads arrive, which varies.
        queues.getOrDefault(QueueKind.DEAD, new ArrayList<>()).sort(ANY_ORDER);
        return new Survey(queues);
    }

    /** Recovers the disk again from its journal alone, which has to be complete, and compares the results. */
    void checkSameAsFullReplay(SimulatedDisk disk, long nowMillis) {
        disk.list().stream().filter(name -> !name.startsWith("journal-")).forEach(disk::delete);
        Survey replayed = of(disk, nowMillis);
        Invariant same = Invariant.CHECKPOINT_PLUS_REPLAY_EQUALS_FULL_REPLAY;
        same.check(queues.keySet().equals(replayed.queues.keySet()), "other queues", replayed.queues.keySet());
        queues.forEach((queue, held) -> {
            List<Sighting> other = replayed.queues.get(queue);
            int at = Arrays.mismatch(held.toArray(), other.toArray());
            same.check(
                    at < 0,
                    queue + " differs from its message " + at + " on",
                    Stream.of(held, other)
                            .map(list -> list.stream().skip(Math.max(at, 0)).findFirst())
                            .toList());
        });
    }

    boolean has(QueueKind queue) {
        return queues.containsKey(queue);
    }

    List<Sighting> all() {
        return queues.values().stream().flatMap(List::stream).toList();
    }
}
