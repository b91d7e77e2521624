package dev.waypost.engine.api.view;

import dev.waypost.engine.api.fact.MoveCause;
import org.jspecify.annotations.Nullable;

/** The message counters: the first three are kept for exchanges, the rest for queues, and all for virtual hosts. */
public enum Counter {
    PUBLISHED,
    /** Unroutable, and its publisher was not told. */
    DROPPED,
    /** Unroutable, and sent back to its publisher. */
    RETURNED,
    ENQUEUED,
    /** Every delivery, to a consumer or to a get. */
    DELIVERED,
    REDELIVERED,
    ACKED,
    FAILED,
    /** Rejected, or at its delivery limit. */
    DIED,
    EXPIRED,
    /** Dropped or refused for the queue's length. */
    OVERFLOWED,
    DUPLICATE;

    /** The counter that a move with this cause increments, or null. */
    public static @Nullable Counter of(MoveCause cause) {
        return switch (cause) {
            case DELIVERED -> DELIVERED;
            case ACKED -> ACKED;
            case NACKED, REJECTED_REQUEUE, LOST, ABANDONED, TIMED_OUT, RETRY_ASKED -> FAILED;
            case REJECTED, EXHAUSTED -> DIED;
            case EXPIRED -> EXPIRED;
            case OVERFLOWED -> OVERFLOWED;
            case RELEASED,
                    DEAD_LETTERED,
                    BLOCKED,
                    RESUMED,
                    DISCARDED,
                    REDRIVEN,
                    DECIDED,
                    DAMAGED,
                    READABLE_AGAIN,
                    HANDED_OVER,
                    TAKEN_OVER,
                    ARRIVED -> null;
        };
    }
}
