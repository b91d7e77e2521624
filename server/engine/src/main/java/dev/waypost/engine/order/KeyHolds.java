package dev.waypost.engine.order;

import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Sweep;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * The durable locks on order keys: which message holds each key, and which <em>dead copies</em> keep a key locked.
 * A dead copy is a dead letter or a quarantined message that still blocks its key in the queue that it came from.
 */
public final class KeyHolds {
    static final long FREE = -1;
    /** The holder of a key that only a dead copy keeps locked, after a salvage has lost the original's offset. */
    private static final long NO_MESSAGE = Long.MAX_VALUE - 1;

    private final Recorder recorder;
    private final Long2ObjectHashMap<InQueue> byQueue = new Long2ObjectHashMap<>();
    private final Sweep<InQueue> sweep = new Sweep<>(InQueue::describe);
    private final Map<QueueKey, Integer> deadCopyCounts = new HashMap<>();
    private int heldCount;

    public KeyHolds(Recorder recorder) {
        this.recorder = recorder;
    }

    public void describe(Snapshot snapshot) {
        sweep.begin(snapshot);
    }

    /** The offset of the message that holds the key, or {@link #FREE}. */
    long holder(QueueKey key) {
        InQueue queue = byQueue.get(key.queueId());
        return queue == null ? FREE : queue.holders.get(key.hash());
    }

    /** The offset of the message that holds the key; negative if the key is free. */
    public long holder(long queueId, long hash) {
        return holder(new QueueKey(queueId, hash));
    }

    /** For a salvage: a dead copy that held a key in the former folder holds it at its new address. */
    public void adoptDeadCopy(KeyHolds former, long queueId, long formerAddress, long address) {
        QueueKey key = former.deadCopiesIn(queueId).get(formerAddress);
        if (key != null) {
            noteDeadCopy(queueId, address, key, true);
            setHolder(key, NO_MESSAGE);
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
        InQueue queue = byQueue.get(queueId);
        return queue == null ? 0 : queue.holders.size();
    }

    Set<Long> queueIds() {
        return byQueue.keySet();
    }

    /** The hashes of the keys that are held in a queue. A view, which the caller must not change. */
    Set<Long> heldIn(long queueId) {
        InQueue queue = byQueue.get(queueId);
        return queue == null ? Set.of() : queue.holders.keySet();
    }

    boolean hasDeadCopy(QueueKey key) {
        return !deadCopyCounts.isEmpty() && deadCopyCounts.containsKey(key);
    }

    /** The keys that a queue's dead copies hold, by the copy's address. A view, which the caller must not change. */
    Map<Long, QueueKey> deadCopiesIn(long queueId) {
        InQueue queue = byQueue.get(queueId);
        return queue == null ? Map.of() : queue.deadCopies;
    }

    // Neither of these facts asks for an fsync: each is in the same atomic unit as a move of the message.

    void setHolder(QueueKey key, long offset) {
        recorder.record(new HolderSet(key, offset), this, false);
    }

    void noteDeadCopy(long queueId, long address, QueueKey key, boolean exists) {
        recorder.record(new DeadCopyNoted(queueId, address, key, exists), this, false);
    }

    private InQueue beforeChange(long queueId) {
        InQueue queue = byQueue.get(queueId);
        if (queue == null) {
            queue = new InQueue(queueId, sweep);
            byQueue.put(queueId, queue);
        }
        queue.checkpointed.beforeChange();
        return queue;
    }

    private void forgetIfEmpty(InQueue queue) {
        if (queue.holders.isEmpty() && queue.deadCopies.isEmpty()) {
            queue.checkpointed.remove();
            byQueue.remove(queue.id);
        }
    }

    private static final class InQueue {
        final long id;
        /** The holders' offsets, by the hashes of their keys. */
        final Long2LongHashMap holders = new Long2LongHashMap(FREE);
        /** The dead copies in this queue, by address. Their keys are locked in the queues that they came from. */
        final Map<Long, QueueKey> deadCopies = new LinkedHashMap<>();

        final Sweep<InQueue>.Member checkpointed;

        InQueue(long id, Sweep<InQueue> sweep) {
            this.id = id;
            this.checkpointed = sweep.add(this);
        }

        void describe(Snapshot snapshot) {
            // The hash table would otherwise keep its peak size.
            if (holders.size() < holders.resizeThreshold() / 4) {
                holders.compact();
            }
            Long2LongHashMap copy = new Long2LongHashMap(holders);
            snapshot.addAll(copy.keySet(), hash -> new HolderSet(new QueueKey(id, hash), copy.get(hash.longValue())));
            deadCopies.forEach((address, key) -> snapshot.add(new DeadCopyNoted(id, address, key, true)));
        }
    }

    public record HolderSet(QueueKey key, long offset) implements Fact<KeyHolds> {
        public static HolderSet read(Decoder in) {
            return new HolderSet(QueueKey.read(in), in.number() - 1);
        }

        @Override
        public FactKind kind() {
            return FactKind.KEY_HOLDER_SET;
        }

        @Override
        public void writeTo(Encoder out) {
            key.writeTo(out).number(offset + 1);
        }

        @Override
        public void applyTo(KeyHolds holds) {
            InQueue queue = holds.beforeChange(key.queueId());
            Long2LongHashMap holders = queue.holders;
            int before = holders.size();
            if (offset == FREE) {
                holders.remove(key.hash());
            } else {
                holders.put(key.hash(), offset);
            }
            holds.heldCount += holders.size() - before;
            holds.forgetIfEmpty(queue);
        }
    }

    public record DeadCopyNoted(long queueId, long address, QueueKey key, boolean exists) implements Fact<KeyHolds> {
        public static DeadCopyNoted read(Decoder in) {
            return new DeadCopyNoted(in.number(), in.number(), QueueKey.read(in), in.flag());
        }

        @Override
        public FactKind kind() {
            return FactKind.DEAD_COPY_NOTED;
        }

        @Override
        public void writeTo(Encoder out) {
            key.writeTo(out.number(queueId).number(address)).flag(exists);
        }

        @Override
        public void applyTo(KeyHolds holds) {
            InQueue queue = holds.beforeChange(queueId);
            queue.deadCopies.compute(address, (unused, former) -> exists ? key : null);
            holds.deadCopyCounts.merge(
                    key, exists ? 1 : -1, (count, change) -> count + change == 0 ? null : count + change);
            holds.forgetIfEmpty(queue);
        }
    }
}
