package dev.waypost.engine.feature.order;

import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;

/**
 * Limits the locked order keys by count and by memory. Every change of a lock goes through here, so that its memory
 * is counted. At a limit, a message with a new key waits until another key is released. A queue can always lock one
 * key, so it never stops for lack of memory.
 */
final class OrderKeyQuota {
    /** Includes the list of the messages that wait for the key. */
    private static final int KEY_BYTES = 450;

    private static final int DEAD_COPY_BYTES = 170;
    /** However many keys other queues hold, {@code max-order-keys} lets a queue hold this many. */
    private static final int ALWAYS_ALLOWED = 2000;
    /** A queue at the limit polls, since it is not told when other queues release keys. */
    private static final long RECHECK_MILLIS = 1000;

    private final EngineContext context;
    private final OrderKeyLocks locks;
    private final int maxHeldKeys;
    private final DeadlineQueue<Queue> rechecks;

    OrderKeyQuota(EngineContext context, OrderKeyLocks locks) {
        this.context = context;
        this.locks = locks;
        this.maxHeldKeys = context.limits.maxOrderKeys();
        this.rechecks = context.clock.deadlines(this::recheck);
        context.queues.all().forEach(queue -> queue.memory().add(bytesIn(queue.id())));
        context.queues.onDeletion(queue -> {
            queue.memory().add(-bytesIn(queue.id()));
            rechecks.clear(queue);
        });
    }

    /** If false, the queue is woken again later. */
    boolean allowsAnotherKey(Queue queue) {
        boolean allows =
                (locks.heldCount() < maxHeldKeys || locks.heldCount(queue.id()) < ALWAYS_ALLOWED) && hasMemory(queue);
        if (!allows) {
            rechecks.bringForward(queue, context.clock.after(RECHECK_MILLIS));
        }
        return allows;
    }

    void setHolder(OrderKey key, long offset) {
        long before = bytesIn(key.queueId());
        locks.setHolder(key, offset);
        updateMemoryUse(key.queueId(), before);
    }

    void setDeadCopy(long queueId, long address, OrderKey key, boolean exists) {
        long before = bytesIn(queueId);
        locks.setDeadCopy(queueId, address, key, exists);
        updateMemoryUse(queueId, before);
    }

    /** See {@link OrderKeyLocks#detachDeadCopies}. */
    long detachDeadCopies(long queueId) {
        long before = bytesIn(queueId);
        long detachedId = locks.detachDeadCopies(queueId);
        updateMemoryUse(queueId, before);
        return detachedId;
    }

    /** A queue must leave as much memory free as its keys take, so that some is always left for other queues. */
    private boolean hasMemory(Queue queue) {
        return queue.memory().hasRoom((long) locks.heldCount(queue.id()) * KEY_BYTES);
    }

    private void recheck(Queue queue) {
        if (!hasMemory(queue)) {
            queue.memory().reportFull("hold another order key in " + queue.resource());
        }
        context.runnableQueues.wake(queue);
    }

    private void updateMemoryUse(long queueId, long bytesBefore) {
        long growth = bytesIn(queueId) - bytesBefore;
        Queue queue = growth == 0 ? null : context.queues.find(queueId);
        if (queue != null) {
            queue.memory().add(growth);
        }
    }

    /** The first key is part of the queue's own memory. */
    private long bytesIn(long queueId) {
        return Math.max(0, locks.heldCount(queueId) - 1L) * KEY_BYTES
                + (long) locks.deadCopiesIn(queueId).size() * DEAD_COPY_BYTES;
    }
}
