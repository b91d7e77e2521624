package dev.waypost.engine.feature.limit;

import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;

/**
 * Keeps the offsets and ages of parked messages within the memory for state. A delivery that fails has to be parked, so
 * the limit acts earlier: the queue takes no further message from its ready index until parked messages have left.
 */
public final class ParkedMemoryLimit {
    /** A queue may always park this much, even in a data folder that is over the limit. */
    private static final int ALWAYS_ALLOWED_BYTES = 1024;
    /** A queue at the limit polls, since it is not told when others free memory. */
    private static final long RECHECK_MILLIS = 1000;

    private final EngineContext context;
    private final DeadlineQueue<Queue> rechecks;

    public ParkedMemoryLimit(EngineContext context) {
        this.context = context;
        this.rechecks = context.clock.deadlines(this::recheck);
        context.queues.onDeletion(rechecks::clear);
    }

    /** Whether the head may be delivered or parked. If not, the queue is woken again later. */
    public boolean allows(Queue queue) {
        // Requeued messages are always delivered, since that is how parked messages leave.
        boolean allows = hasMemory(queue) || queue.requeuedCount() > 0;
        if (!allows) {
            rechecks.bringForward(queue, context.clock.after(RECHECK_MILLIS));
        }
        return allows;
    }

    /** A queue must leave as much memory free as it takes, so that some is always left for other queues. */
    private static boolean hasMemory(Queue queue) {
        return queue.parkedMemoryBytes() <= ALWAYS_ALLOWED_BYTES
                || queue.memory().hasRoomToDeliver(queue.parkedMemoryBytes());
    }

    private void recheck(Queue queue) {
        if (!hasMemory(queue)) {
            queue.memory().reportFull("let more messages wait for a retry or an order key in " + queue.resource());
        }
        context.runnableQueues.wake(queue);
    }
}
