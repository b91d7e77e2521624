package dev.waypost.history.story;

import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.publish.DueMessages;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.twophase.UndecidedQueue;
import dev.waypost.history.index.Trace;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a message's trace in one queue, from entering to leaving. A resent message has several in one queue. */
final class Stay {
    private final String queue;
    private final Privacy privacy;
    private final List<Event> events = new ArrayList<>();
    private State state = State.QUEUED;
    private boolean ended;
    private boolean dying;
    /** A copy, such as a dead letter, has replaced the message. */
    private boolean succeeded;

    private boolean redriven;
    /** This was the copy of an undecided message, and the decision removed it. */
    private boolean withdrawn;

    private long dueAtMillis;
    private long lastPosition = Long.MAX_VALUE;
    private Extent holder = Party.NOBODY;
    private @Nullable Entry entry;

    Stay(String queue, Privacy privacy) {
        this.queue = queue;
        this.privacy = privacy;
    }

    String queue() {
        return queue;
    }

    Privacy privacy() {
        return privacy;
    }

    State state() {
        return state;
    }

    List<Event> events() {
        return events;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean isRedriven() {
        return redriven;
    }

    boolean isWithdrawn() {
        return withdrawn;
    }

    boolean isSucceeded() {
        return succeeded;
    }

    /** When its wait for a retry ends; otherwise 0. */
    long dueAtMillis() {
        return state == State.RETRYING ? dueAtMillis : 0;
    }

    /** The blob of the dead letter in the queue; null if the message is not a dead letter here, or has left. */
    @Nullable
    Extent deadLetter() {
        return !ended && entry != null && entry.deadLetter() ? entry.extent() : null;
    }

    /** For a message whose facts have left history. */
    void found(Resident resident) {
        entry = resident.entry();
        state = resident.spot() == Resident.Spot.READY ? waiting(resident.entry()) : State.of(resident.spot());
        dueAtMillis = resident.dueAtMillis();
        events.add(new Event(
                resident.entry().address(),
                resident.entry().enteredAtMillis(),
                Event.Type.QUEUED,
                queue,
                Party.NOBODY,
                "",
                "older than history"));
    }

    /** The message entered the queue. If it entered as a copy, {@code copied} is the note of making that copy. */
    void entered(Trace trace, Entry entry, Note.@Nullable Copied copied) {
        this.entry = entry;
        state = waiting(entry);
        lastPosition = trace.position();
        if (state == State.UNDECIDED) {
            tell(trace, Event.Type.QUEUED, Party.NOBODY, "as a copy");
        } else if (copied != null && !copied.deadLetter() && !copied.by().equals(Party.NOBODY)) {
            tell(trace, Event.Type.RESENT, copied.by(), "");
        } else {
            tell(trace, Event.Type.QUEUED, Party.NOBODY, entry.deadLetter() ? "as a dead letter" : "");
        }
    }

    void turnedAway(Trace trace, boolean repeat) {
        ended = true;
        state = repeat ? State.DUPLICATE : State.REFUSED;
        tell(
                trace,
                repeat ? Event.Type.DUPLICATE : Event.Type.REFUSED,
                Party.NOBODY,
                repeat ? "its id was seen within the queue's window" : "the queue was full");
    }

    /** Applies a move. {@code afterDeadLetter} says that a dead letter was made just before it. */
    void moved(Trace trace, MessageFacts.Moved move, boolean afterDeadLetter) {
        Reason reason = move.reason();
        entry = move.place().entry();
        lastPosition = trace.position();
        ended = move.to() == Standing.GONE;
        dying = move.to() == Standing.DYING;
        dueAtMillis = reason.untilMillis();
        State back = move.to() == Standing.PARKED
                ? State.RETRYING
                : waiting(move.place().entry());
        state = switch (reason.cause()) {
            case DELIVERED -> delivered(trace, reason.by());
            case ACKED -> tell(trace, Event.Type.ACKED, reason, "", State.ACKED);
            case NACKED -> tell(trace, Event.Type.FAILED, reason, "nacked", back);
            case BOUNCED -> tell(trace, Event.Type.FAILED, reason, "rejected, to be requeued", back);
            case LOST -> tell(trace, Event.Type.FAILED, reason, "its consumer's connection was lost", back);
            case ABANDONED ->
                tell(trace, Event.Type.FAILED, reason, "its consumer closed or recovered on it again", back);
            case TIMED_OUT -> tell(trace, Event.Type.FAILED, reason, "its consumer timed out", back);
            case RETRY_ASKED -> tell(trace, Event.Type.FAILED, reason, "its consumer asked for a retry", back);
            case RELEASED ->
                tell(
                        trace,
                        Event.Type.RETURNED,
                        reason,
                        "its channel closed or recovered, or the broker restarted",
                        back);
            case BLOCKED -> tell(trace, Event.Type.BLOCKED, reason, "an earlier message has its key", State.BLOCKED);
            case RESUMED -> back;
            case REJECTED -> died(trace, reason, "rejected", "rejected");
            case EXHAUSTED ->
                died(trace, reason, "its last attempt", "it reached the delivery limit, or its consumer gave up");
            case EXPIRED -> tell(trace, Event.Type.EXPIRED, reason, "", State.EXPIRED);
            case OVERFLOWED ->
                tell(trace, Event.Type.DISCARDED, reason, "the queue was over its length", State.DISCARDED);
            case DISCARDED -> tell(trace, Event.Type.DISCARDED, reason, "by hand", State.DISCARDED);
            case DAMAGED, READABLE_AGAIN -> {
                succeeded = true;
                String why = reason.cause() == Cause.DAMAGED ? "it is damaged on disk" : "it can be read again";
                yield tell(trace, Event.Type.DISCARDED, reason, "moved, since " + why, State.DISCARDED);
            }
            case DECIDED -> {
                withdrawn = true;
                yield State.DISCARDED;
            }
            case DEAD_LETTERED, REDRIVEN -> {
                redriven = reason.cause() == Cause.REDRIVEN;
                succeeded = afterDeadLetter || redriven;
                yield events.isEmpty() ? State.DEAD : state;
            }
        };
        holder = state == State.UNACKED ? holder : Party.NOBODY;
    }

    /** Ends this trace if the purge or deletion of the queue removed the message. */
    void emptied(Trace trace) {
        boolean deleted = trace.fact() instanceof QueueFacts.Deleted;
        if (!ended && trace.position() > lastPosition && (deleted || (state != State.UNACKED && !dying))) {
            ended = true;
            state = State.DISCARDED;
            tell(trace, Event.Type.DISCARDED, Party.NOBODY, deleted ? "the queue was deleted" : "the queue was purged");
        }
    }

    private State waiting(Entry entry) {
        if (entry.deadLetter()) {
            return State.DEAD;
        }
        return switch (queue) {
            case DueMessages.UNROUTABLE -> State.UNROUTABLE;
            case UndecidedQueue.NAME -> State.UNDECIDED;
            default -> State.QUEUED;
        };
    }

    private State delivered(Trace trace, Extent to) {
        holder = to;
        tell(trace, Event.Type.DELIVERED, to, "");
        if (ended) {
            tell(trace, Event.Type.ACKED, to, "automatically");
        }
        return ended ? State.ACKED : State.UNACKED;
    }

    private State died(Trace trace, Reason reason, String failure, String death) {
        tell(trace, Event.Type.FAILED, reason, failure, state);
        return tell(trace, Event.Type.DEAD, reason, death, State.DEAD);
    }

    private State tell(Trace trace, Event.Type type, Reason reason, String why, State next) {
        Extent by = reason.by().equals(Party.NOBODY) ? holder : reason.by();
        events.add(new Event(trace.position(), trace.atMillis(), type, queue, by, reason.error(), why));
        return next;
    }

    private void tell(Trace trace, Event.Type type, Extent by, String why) {
        events.add(Event.of(trace, type, queue, by, why));
    }
}
