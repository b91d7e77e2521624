package dev.waypost.engine.feature.order;

import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;

/**
 * Limits the locked order keys by count and by memory. At a limit, a message with a new key waits until another key is
 * released. A queue can always lock one key, so it never stops for lack of memory.
 */
final class OrderKeyQuota {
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
        context.queues.onDeletion(rechecks::clear);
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

    /** A queue must leave as much memory free as its keys take, so that some is always left for other queues. */
    private boolean hasMemory(Queue queue) {
        return queue.memory().hasRoom((long) locks.heldCount(queue.id()) * OrderKeyLocks.KEY_BYTES);
    }

    private void recheck(Queue queue) {
        if (!hasMemory(queue)) {
            queue.memory().reportFull("hold another order key in " + queue.resource());
        }
        context.runnableQueues.wake(queue);
    }
}
