package dev.waypost.engine.feature.order;

import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The durable locks on order keys: which message holds each key, and which <em>dead copies</em> keep a key locked.
 * A dead copy is a dead letter or a quarantined message that still blocks its key in the queue that it came from.
 */
public final class OrderKeyLocks {
    static final long FREE = -1;
    /** The heap of a held key, which includes the list of the messages that wait for the key. */
    static final int KEY_BYTES = 450;

    private static final int DEAD_COPY_BYTES = 200;
    /** The holder of a key that only a dead copy keeps locked, after a salvage or a move has lost the original's offset. */
    static final long NO_MESSAGE = Long.MAX_VALUE - 1;

    /** The holder of a key whose message is still unacked on the shard that the queue has left. */
    static final long ON_FORMER_SHARD = Long.MAX_VALUE - 2;
    /** No queue has an id this high. */
    private static final long FIRST_DETACHED_ID = 1L << 62;

    private final FactRecorder recorder;
    private final QueueRegistry queues;
    private final Long2ObjectHashMap<QueueLocks> byQueue = new Long2ObjectHashMap<>();
    private final IncrementalSnapshotter<QueueLocks> snapshotter = new IncrementalSnapshotter<>(QueueLocks::addTo);
    private final Map<OrderKey, Integer> deadCopyCounts = new HashMap<>();
    private int heldCount;

    public OrderKeyLocks(FactRecorder recorder, QueueRegistry queues) {
        this.recorder = recorder;
        this.queues = queues;
    }

    /** Call at the end of recovery, since a checkpoint may list locks before the queue that they are charged to. */
    public void countMemory() {
        byQueue.values().forEach(this::countMemory);
    }

    public void addTo(Snapshot snapshot) {
        snapshotter.begin(snapshot);
    }

    /** The offset of the message that holds the key, or {@link #FREE}. */
    long holder(OrderKey key) {
        QueueLocks queue = byQueue.get(key.queueId());
        return queue == null ? FREE : queue.holders.get(key.hash());
    }

    /** The offset of the message that holds the key; negative if the key is free. */
    public long holder(long queueId, long hash) {
        return holder(new OrderKey(queueId, hash));
    }

    /** For a salvage: a dead copy that held a key in the former folder holds it at its new address. */
    public void importDeadCopy(OrderKeyLocks former, long queueId, long formerAddress, long address) {
        DeadCopy copy = former.deadCopiesIn(queueId).get(formerAddress);
        if (copy != null) {
            setDeadCopy(queueId, address, copy.key(), true);
            setHolder(copy.key(), NO_MESSAGE);
        }
    }

    /** The queues that hold a dead copy with this address. */
    List<Long> queuesWithDeadCopy(long address) {
        return byQueue.keySet().stream()
                .filter(queueId -> deadCopiesIn(queueId).containsKey(address))
                .toList();
    }

    int heldCount() {
        return heldCount;
    }

    int heldCount(long queueId) {
        QueueLocks queue = byQueue.get(queueId);
        return queue == null ? 0 : queue.holders.size();
    }

    Set<Long> queueIds() {
        return byQueue.keySet();
    }

    /** The hashes of the keys that are held in a queue. A view, which the caller must not change. */
    Set<Long> heldIn(long queueId) {
        QueueLocks queue = byQueue.get(queueId);
        return queue == null ? Set.of() : queue.holders.keySet();
    }

    boolean hasDeadCopy(OrderKey key) {
        return !deadCopyCounts.isEmpty() && deadCopyCounts.containsKey(key);
    }

    /** A queue's dead copies, by address. A view, which the caller must not change. */
    Map<Long, DeadCopy> deadCopiesIn(long queueId) {
        QueueLocks queue = byQueue.get(queueId);
        return queue == null ? Map.of() : queue.deadCopies;
    }

    // None of these facts asks for an fsync: each goes with a move or a purge, or else a restart would repeat it.

    void setHolder(OrderKey key, long offset) {
        recorder.record(new KeyHolderSet(key, offset), this, false);
    }

    void setDeadCopy(long queueId, long address, OrderKey key, boolean exists) {
        setDeadCopy(queueId, address, new DeadCopy(key, queueId, address), exists);
    }

    void setDeadCopy(long queueId, long address, DeadCopy copy, boolean exists) {
        recorder.record(new DeadCopySet(queueId, address, copy, exists), this, false);
    }

    /** Moves all of a queue's dead copies to a new id that belongs to no queue, and returns that id. */
    long detachDeadCopies(long queueId) {
        long detachedId = FIRST_DETACHED_ID + recorder.uniqueNumber();
        recorder.record(new DeadCopiesDetached(queueId, detachedId), this, false);
        return detachedId;
    }

    private QueueLocks beforeChange(long queueId) {
        QueueLocks queue = byQueue.get(queueId);
        if (queue == null) {
            queue = new QueueLocks(queueId, snapshotter);
            byQueue.put(queueId, queue);
        }
        queue.checkpointed.beforeChange();
        return queue;
    }

    /** The first key is part of the queue's own memory. */
    private void countMemory(QueueLocks locks) {
        long bytes =
                Math.max(0, locks.holders.size() - 1L) * KEY_BYTES + (long) locks.deadCopies.size() * DEAD_COPY_BYTES;
        if (bytes == locks.countedBytes) {
            return;
        }
        if (locks.memory == null) {
            Queue queue = queues.find(locks.id);
            if (queue == null) {
                return;
            }
            locks.memory = queue.memory();
        }
        locks.memory.add(bytes - locks.countedBytes);
        locks.countedBytes = bytes;
    }

    private void afterChange(QueueLocks queue) {
        countMemory(queue);
        if (queue.holders.isEmpty() && queue.deadCopies.isEmpty()) {
            queue.checkpointed.remove();
            byQueue.remove(queue.id);
        }
    }

    private static final class QueueLocks {
        final long id;
        /** The holders' offsets, by the hashes of their keys. */
        final Long2LongHashMap holders = new Long2LongHashMap(FREE);
        /** The dead copies in this queue, by address. Their keys are locked in the queues that they came from. */
        Map<Long, DeadCopy> deadCopies = new LinkedHashMap<>();

        final IncrementalSnapshotter<QueueLocks>.Member checkpointed;
        /** Kept, since the locks of a deleted queue are released over several rounds. */
        StateMemory.@Nullable HostAccount memory;

        long countedBytes;

        QueueLocks(long id, IncrementalSnapshotter<QueueLocks> snapshotter) {
            this.id = id;
            this.checkpointed = snapshotter.add(this);
        }

        void addTo(Snapshot snapshot) {
            // The hash table would otherwise keep its peak size.
            if (holders.size() < holders.resizeThreshold() / 4) {
                holders.compact();
            }
            Long2LongHashMap copy = new Long2LongHashMap(holders);
            snapshot.addAll(
                    copy.keySet(), hash -> new KeyHolderSet(new OrderKey(id, hash), copy.get(hash.longValue())));
            deadCopies.forEach((address, dead) -> snapshot.add(new DeadCopySet(id, address, dead, true)));
        }
    }

    public record KeyHolderSet(OrderKey key, long offset) implements StateChange<OrderKeyLocks> {
        public static KeyHolderSet read(Decoder in) {
            return new KeyHolderSet(OrderKey.read(in), in.number() - 1);
        }

        @Override
        public void writeTo(Encoder out) {
            key.writeTo(out).number(offset + 1);
        }

        @Override
        public void applyTo(OrderKeyLocks locks) {
            QueueLocks queue = locks.beforeChange(key.queueId());
            Long2LongHashMap holders = queue.holders;
            int before = holders.size();
            if (offset == FREE) {
                holders.remove(key.hash());
            } else {
                holders.put(key.hash(), offset);
            }
            locks.heldCount += holders.size() - before;
            locks.afterChange(queue);
        }
    }

    public record DeadCopiesDetached(long queueId, long detachedId) implements StateChange<OrderKeyLocks> {
        public static DeadCopiesDetached read(Decoder in) {
            return new DeadCopiesDetached(in.number(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).number(detachedId);
        }

        @Override
        public void applyTo(OrderKeyLocks locks) {
            QueueLocks queue = locks.beforeChange(queueId);
            locks.beforeChange(detachedId).deadCopies = queue.deadCopies;
            queue.deadCopies = new LinkedHashMap<>();
            locks.afterChange(queue);
        }
    }

    public record DeadCopySet(long queueId, long address, DeadCopy copy, boolean exists)
            implements StateChange<OrderKeyLocks> {
        public static DeadCopySet read(Decoder in) {
            long queueId = in.number();
            long address = in.number();
            OrderKey key = OrderKey.read(in);
            boolean exists = in.flag();
            DeadCopy copy =
                    in.hasMore() ? new DeadCopy(key, in.number(), in.number()) : new DeadCopy(key, queueId, address);
            return new DeadCopySet(queueId, address, copy, exists);
        }

        @Override
        public void writeTo(Encoder out) {
            copy.key().writeTo(out.number(queueId).number(address)).flag(exists);
            if (copy.queueId() != queueId || copy.sentFromAddress() != address) {
                out.number(copy.queueId()).number(copy.sentFromAddress());
            }
        }

        @Override
        public void applyTo(OrderKeyLocks locks) {
            QueueLocks queue = locks.beforeChange(queueId);
            queue.deadCopies.compute(address, (unused, former) -> exists ? copy : null);
            locks.deadCopyCounts.merge(
                    copy.key(), exists ? 1 : -1, (count, change) -> count + change == 0 ? null : count + change);
            locks.afterChange(queue);
        }
    }
}
