package dev.waypost.engine.feature.delay;

import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2LongHashMap;

/**
 * How many messages are delayed, by exchange and by queue. A message cancelled by its id is counted until it is
 * due. A deleted exchange keeps its count, since its messages can still be cancelled.
 */
public final class DelayedMessageCounts {
    private static final long NO_HOST = 0;
    private static final int COUNT_BYTES = 100;

    private final FactRecorder recorder;
    private final Topology topology;
    private final QueueRegistry queues;
    private final Map<Long, HostCounts> byHost = new HashMap<>();
    private final Long2LongHashMap byQueue = new Long2LongHashMap(0);

    public DelayedMessageCounts(FactRecorder recorder, Topology topology, QueueRegistry queues) {
        this.recorder = recorder;
        this.topology = topology;
        this.queues = queues;
        queues.onDeletion(queue -> clearQueue(queue.id()));
        topology.onHostDeletion(name -> clearDeletedHosts());
    }

    /** By exchange. The caller must not change the map. */
    public Map<String, Long> inHost(long hostId) {
        HostCounts counts = byHost.get(hostId);
        return counts == null ? Map.of() : counts.byExchange();
    }

    public long forQueue(long queueId) {
        return byQueue.get(queueId);
    }

    public void addTo(Snapshot snapshot) {
        byHost.forEach((hostId, counts) -> snapshot.addAll(
                new LinkedHashMap<>(counts.byExchange()).entrySet(),
                count -> DelayedCountChanged.ofExchange(hostId, count.getKey(), true, count.getValue())));
        Long2LongHashMap copy = new Long2LongHashMap(byQueue);
        snapshot.addAll(
                copy.keySet(), queueId -> DelayedCountChanged.ofQueue(queueId, true, copy.get(queueId.longValue())));
    }

    /** Refuses the first delayed message of an exchange, if there is no memory for its count. */
    void checkRoom(long hostId, String exchange) {
        if (!inHost(hostId).containsKey(exchange)) {
            topology.memoryOf(hostId).require(bytesOf(exchange), () -> "delay messages on another exchange");
        }
    }

    void increase(MessageAnnotations.PendingRoute pendingRoute, String exchange) {
        List<Long> existing = pendingRoute.queueIds().stream()
                .filter(id -> queues.find(id) != null)
                .toList();
        record(new DelayedCountChanged(
                new MessageAnnotations.PendingRoute(pendingRoute.hostId(), existing), exchange, true, 1));
    }

    void decrease(MessageAnnotations.PendingRoute pendingRoute, String exchange) {
        record(new DelayedCountChanged(pendingRoute, exchange, false, 1));
    }

    private void clearQueue(long queueId) {
        if (forQueue(queueId) != 0) {
            record(DelayedCountChanged.ofQueue(queueId, false, forQueue(queueId)));
        }
    }

    private void clearDeletedHosts() {
        for (long hostId : List.copyOf(byHost.keySet())) {
            if (topology.findHost(hostId) == null) {
                Map.copyOf(inHost(hostId))
                        .forEach((exchange, count) ->
                                record(DelayedCountChanged.ofExchange(hostId, exchange, false, count)));
            }
        }
    }

    private void record(DelayedCountChanged change) {
        recorder.record(change, this, false);
    }

    // The count of a deleted queue was cleared, and stays at 0 when its messages fall due.

    private void addToQueue(long queueId, long change) {
        long count = byQueue.get(queueId) + change;
        if (count > 0) {
            byQueue.put(queueId, count);
        } else {
            byQueue.remove(queueId);
        }
    }

    private void addToExchange(long hostId, String exchange, long change) {
        HostCounts counts =
                byHost.computeIfAbsent(hostId, id -> new HostCounts(topology.memoryOf(id), new LinkedHashMap<>()));
        Map<String, Long> byExchange = counts.byExchange();
        int sizeBefore = byExchange.size();
        long count = byExchange.getOrDefault(exchange, 0L) + change;
        byExchange.compute(exchange, (unused, former) -> count > 0 ? count : null);
        counts.memory().add((byExchange.size() - sizeBefore) * bytesOf(exchange));
        if (byExchange.isEmpty()) {
            byHost.remove(hostId);
        }
    }

    private static long bytesOf(String exchange) {
        return COUNT_BYTES + Sized.bytesOf(exchange);
    }

    private record HostCounts(StateMemory.HostAccount memory, Map<String, Long> byExchange) {}

    public record DelayedCountChanged(
            MessageAnnotations.PendingRoute pendingRoute, String exchange, boolean up, long count)
            implements StateChange<DelayedMessageCounts> {
        public static DelayedCountChanged read(Decoder in) {
            return new DelayedCountChanged(
                    new MessageAnnotations.PendingRoute(in.number(), in.list(Decoder::number)),
                    in.text(),
                    in.flag(),
                    in.number());
        }

        static DelayedCountChanged ofExchange(long hostId, String exchange, boolean up, long count) {
            return new DelayedCountChanged(new MessageAnnotations.PendingRoute(hostId, List.of()), exchange, up, count);
        }

        static DelayedCountChanged ofQueue(long queueId, boolean up, long count) {
            return new DelayedCountChanged(
                    new MessageAnnotations.PendingRoute(NO_HOST, List.of(queueId)), "", up, count);
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(pendingRoute.hostId()).list(pendingRoute.queueIds(), (id, list) -> list.number(id));
            out.text(exchange).flag(up).number(count);
        }

        @Override
        public void applyTo(DelayedMessageCounts counts) {
            long change = up ? count : -count;
            if (pendingRoute.hostId() != NO_HOST) {
                counts.addToExchange(pendingRoute.hostId(), exchange, change);
            }
            pendingRoute.queueIds().forEach(queueId -> counts.addToQueue(queueId, change));
        }
    }
}
