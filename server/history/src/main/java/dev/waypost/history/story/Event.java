package dev.waypost.history.story;

import dev.waypost.history.index.Trace;
import dev.waypost.store.segment.Extent;

/**
 * One event in a message's timeline.
 *
 * @param position its journal position, which orders events even if times are equal or the clock was set back
 * @param queue empty if it happened outside any queue. The error and the reason are likewise empty if there is none
 * @param by the blob of the {@link Party} that caused it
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
