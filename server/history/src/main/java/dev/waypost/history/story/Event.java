package dev.waypost.history.story;

import dev.waypost.history.index.Trace;
import dev.waypost.store.segment.Extent;

/**
 * One line of a timeline.
 *
 * @param position orders events, which times cannot when they are equal or the clock was set
 * @param queue empty unless it happened in one, as are the error and the reason unless there is one
 * @param by the blob of the {@link Party} that had a hand in it
 */
public record Event(long position, long atMillis, Type type, String queue, Extent by, String error, String reason) {
    static Event of(Trace trace, Type type, String queue, Extent by, String reason) {
        return new Event(trace.position(), trace.atMillis(), type, queue, by, "", reason);
    }

    public enum Type {
        PUBLISHED,
        PREPARED,
        CHECKED,
        UNDECIDED,
        COMMITTED,
        ROLLED_BACK,
        DELAYED,
        RELEASED,
        CANCELLED,
        UNROUTABLE,
        DUPLICATE,
        REFUSED,
        QUEUED,
        BLOCKED,
        DELIVERED,
        FAILED,
        RETURNED,
        ACKED,
        DEAD,
        EXPIRED,
        DISCARDED,
        RESENT
    }
}
