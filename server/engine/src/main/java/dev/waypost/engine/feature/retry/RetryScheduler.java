package dev.waypost.engine.feature.retry;

import dev.waypost.engine.api.argument.RetryPolicy;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.TimingWheels;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Decides whether a failed delivery is requeued at once, retried after a wait, or dead-lettered, and requeues
 * waiting messages when they are due. {@link RetryPolicy#waitMillis} computes the wait.
 */
public final class RetryScheduler {
    private static final long ONLY_LIST = 0;
    /** Requeued messages are on the heap, so due retries stay on disk while a queue has this many. */
    private static final int MAX_REQUEUED = 256;

    private final EngineContext context;
    private final MessageExpiry expiry;
    private final TimingWheels timers;
    private final PagedLists<QueuedMessage> due;

    public RetryScheduler(
            EngineContext context,
            MessageExpiry expiry,
            PagedLists<MessageTimer> buckets,
            PagedLists<QueuedMessage> due) {
        this.context = context;
        this.expiry = expiry;
        this.timers = new TimingWheels(buckets, context.clock, (wheelId, timer) -> fire(timer));
        this.due = due;
        due.whenLoaded((queueId, list) ->
                Optional.ofNullable(context.queues.find(queueId)).ifPresent(context.runnableQueues::wake));
        context.queues.onPurge(queue -> due.dropAll(queue.id()));
        context.queues.onDeletion(queue -> due.dropAll(queue.id()));
        context.queues.moving().onClearing(queue -> due.dropAll(queue.id()));
    }

    /** Requeues an unacked message without counting a failure. */
    public void release(Queue queue, QueuedMessage queued) {
        requeue(queue, queued, new MoveReason(MoveCause.RELEASED), 0);
    }

    /**
     * Requeues the message that a client was probably working on when it closed or recovered its channel. The first
     * time may be a deployment, and is only remembered. Each later time counts as a failure.
     *
     * @param alone the client held no other message, which leaves no doubt: if an earlier close was only
     *     remembered, it is now counted retroactively
     */
    public void abandon(Queue queue, QueuedMessage queued, boolean alone) {
        if (!queued.wasAbandoned() && !queued.wasLost()) {
            release(queue, queued.abandoned());
            return;
        }
        QueuedMessage counted = alone && queued.wasAbandoned() ? queued.withAbandonmentCounted() : queued;
        retry(queue, counted.failed(true), new MoveReason(MoveCause.ABANDONED), OptionalLong.empty());
    }

    public void fail(Queue queue, QueuedMessage queued, MoveCause cause) {
        retry(queue, queued.failed(cause == MoveCause.LOST), new MoveReason(cause), OptionalLong.empty());
    }

    /**
     * Schedules a message's next delivery, or dead-letters it if it has passed its delivery limit.
     *
     * @param atMillis empty to wait as long as the queue's retry policy says
     */
    public void retry(Queue queue, QueuedMessage queued, MoveReason reason, OptionalLong atMillis) {
        RetryPolicy policy = queue.settings().retry();
        if (policy.isExhaustedBy(queued.failures())) {
            deadLetter(queue, queued, reason.error());
            return;
        }
        long waitMillis = waits(policy, reason.cause()) ? policy.waitMillis(Math.max(1, queued.failures())) : 0;
        requeue(queue, queued, reason, atMillis.orElse(context.clock.after(waitMillis)));
    }

    public void deadLetter(Queue queue, QueuedMessage queued, String error) {
        context.queues.move(queue, queued, DeliveryState.DEAD_LETTERING, new MoveReason(MoveCause.EXHAUSTED, error));
        context.runnableQueues.wake(queue);
    }

    /** Requeues one message whose wait is over. Returns whether it made progress. */
    public boolean resumeOne(Queue queue) {
        QueuedMessage next = due.peek(queue.id(), ONLY_LIST);
        if (next == null || queue.requeuedCount() >= MAX_REQUEUED) {
            return false;
        }
        due.advance(queue.id(), ONLY_LIST, 1);
        if (queue.isParked(next)) {
            context.queues.move(queue, next, DeliveryState.REQUEUED, MoveCause.RESUMED);
        }
        return true;
    }

    /** Whether a message's wait is over although it is not ready yet. */
    public boolean isResuming(Queue queue) {
        return due.exists(queue.id(), ONLY_LIST);
    }

    /** Makes a message ready at that time, whatever its failures. */
    public void requeue(Queue queue, QueuedMessage queued, MoveReason reason, long atMillis) {
        boolean waits = atMillis > context.clock.nowMillis();
        QueuedMessage moved = expiry.moveOrExpire(
                queue,
                queued,
                waits ? DeliveryState.PARKED : DeliveryState.REQUEUED,
                waits ? reason.until(atMillis) : reason);
        if (waits && moved != null) {
            timers.set(TimingWheels.idOf(queue.host()), new MessageTimer(atMillis, queue.id(), moved), false);
        }
    }

    private boolean fire(MessageTimer timer) {
        Queue queue = context.queues.find(timer.queueId());
        if (queue != null && queue.isParked(timer.queued())) {
            due.append(queue.id(), ONLY_LIST, timer.queued(), false);
            context.runnableQueues.wake(queue);
        }
        return true;
    }

    private static boolean waits(RetryPolicy policy, MoveCause cause) {
        return switch (policy.delayedFailures()) {
            case ALL -> true;
            case FAILED -> cause != MoveCause.NACKED && cause != MoveCause.TIMED_OUT;
            case RETURNED ->
                cause != MoveCause.REJECTED_REQUEUE && cause != MoveCause.LOST && cause != MoveCause.ABANDONED;
            case NONE -> false;
        };
    }
}
