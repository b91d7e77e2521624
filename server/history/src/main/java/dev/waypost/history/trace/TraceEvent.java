package dev.waypost.history.trace;

import dev.waypost.engine.api.fact.Actor;
import dev.waypost.history.index.TimedFact;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;

/**
 * One event in a message's timeline.
 *
 * @param position its journal position, which orders events even if times are equal or the clock was set back
 * @param queue empty if it happened outside any queue. The error and the reason are likewise empty if there is none
 * @param by the blob of the actor that caused it
 */
public record TraceEvent(
        long position, long atMillis, Type type, String queue, Extent by, String error, String reason) {
    static TraceEvent of(TimedFact timed, Type type, String queue, Extent by, String reason) {
        return new TraceEvent(timed.position(), timed.atMillis(), type, queue, by, "", reason);
    }

    /** For a live message whose facts have left history: the one event that its index entry shows. */
    static TraceEvent of(IndexEntry entry, Type type, String queue, String reason) {
        return new TraceEvent(entry.address(), entry.enteredAtMillis(), type, queue, Actor.BROKER, "", reason);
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
