package dev.waypost.engine.retry;

import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.setting.RetryPolicy;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.timer.Wheels;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Decides whether a failed delivery is requeued at once, retried after a wait, or dead-lettered, and requeues
 * waiting messages when they are due. {@link RetryPolicy#waitMillis} computes the wait.
 */
public final class Retries {
    private static final long ONLY_LIST = 0;
    /** Requeued messages are on the heap, so due retries stay on disk while a queue has this many. */
    private static final int MAX_RETURNED = 256;

    private final Queues queues;
    private final Agenda agenda;
    private final Expiry expiry;
    private final Schedule schedule;
    private final Wheels timers;
    private final PagedLists<Place> due;

    public Retries(
            Queues queues,
            Agenda agenda,
            Expiry expiry,
            Schedule schedule,
            PagedLists<Timer> buckets,
            PagedLists<Place> due) {
        this.queues = queues;
        this.agenda = agenda;
        this.expiry = expiry;
        this.schedule = schedule;
        this.timers = new Wheels(buckets, schedule, (wheelId, timer) -> fire(timer));
        this.due = due;
        due.whenLoaded(
                (queueId, list) -> Optional.ofNullable(queues.find(queueId)).ifPresent(agenda::touch));
        queues.onPurge(queue -> due.dropAll(queue.id()));
        queues.onDeletion(queue -> due.dropAll(queue.id()));
    }

    /** Requeues an unacked message without counting a failure. */
    public void release(Queue queue, Place place) {
        putBack(queue, place, new Reason(Cause.RELEASED), 0);
    }

    /**
     * Requeues the message that a client was probably working on when it closed or recovered its channel. The first
     * time may be a deployment, and is only remembered. Each later time counts as a failure.
     *
     * @param alone the client held no other message, which leaves no doubt, so the first time is counted too
     */
    public void abandon(Queue queue, Place place, boolean alone) {
        if (!place.wasAbandoned() && !place.wasLost()) {
            release(queue, place.abandoned());
            return;
        }
        Place blamed = alone && place.wasAbandoned() ? place.withAbandonmentCounted() : place;
        retry(queue, blamed.failed(true), new Reason(Cause.ABANDONED), OptionalLong.empty());
    }

    public void fail(Queue queue, Place place, Cause cause) {
        retry(queue, place.failed(cause == Cause.LOST), new Reason(cause), OptionalLong.empty());
    }

    /**
     * Schedules a message's next delivery, or dead-letters it if it has passed its delivery limit.
     *
     * @param atMillis empty to wait as long as the queue's retry policy says
     */
    public void retry(Queue queue, Place place, Reason reason, OptionalLong atMillis) {
        RetryPolicy policy = queue.settings().retry();
        if (policy.isExhaustedBy(place.failures())) {
            exhaust(queue, place, reason.error());
            return;
        }
        long waitMillis = waits(policy, reason.cause()) ? policy.waitMillis(Math.max(1, place.failures())) : 0;
        putBack(queue, place, reason, atMillis.orElse(schedule.after(waitMillis)));
    }

    public void exhaust(Queue queue, Place place, String error) {
        queues.move(queue, place, Standing.DYING, new Reason(Cause.EXHAUSTED, error));
        agenda.touch(queue);
    }

    /** Requeues one message whose wait is over. Returns whether it made progress. */
    public boolean resumeOne(Queue queue) {
        Place next = due.peek(queue.id(), ONLY_LIST);
        if (next == null || queue.returnedCount() >= MAX_RETURNED) {
            return false;
        }
        due.advance(queue.id(), ONLY_LIST, 1);
        if (queue.isParked(next)) {
            queues.move(queue, next, Standing.RETURNED, Cause.RESUMED);
        }
        return true;
    }

    /** Whether a message's wait is over although it is not ready yet. */
    public boolean isResuming(Queue queue) {
        return due.exists(queue.id(), ONLY_LIST);
    }

    private void putBack(Queue queue, Place place, Reason reason, long atMillis) {
        boolean waits = atMillis > schedule.nowMillis();
        Place moved = expiry.moveOrExpire(
                queue, place, waits ? Standing.PARKED : Standing.RETURNED, waits ? reason.until(atMillis) : reason);
        if (waits && moved != null) {
            timers.set(Wheels.idOf(queue.host()), new Timer(atMillis, queue.id(), moved), false);
        }
    }

    private boolean fire(Timer timer) {
        Queue queue = queues.find(timer.queueId());
        if (queue != null && queue.isParked(timer.place())) {
            due.append(queue.id(), ONLY_LIST, timer.place(), false);
            agenda.touch(queue);
        }
        return true;
    }

    private static boolean waits(RetryPolicy policy, Cause cause) {
        return switch (policy.waiting()) {
            case ALL -> true;
            case FAILED -> cause != Cause.NACKED && cause != Cause.TIMED_OUT;
            case RETURNED -> cause != Cause.BOUNCED && cause != Cause.LOST && cause != Cause.ABANDONED;
            case NONE -> false;
        };
    }
}
