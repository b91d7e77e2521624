package dev.waypost.history.story;

import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.roster.Resident;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.twophase.Checks;
import dev.waypost.history.index.Trace;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message's trace before it entered any queue: its publish, two-phase transaction, delay or lack of a route. */
final class Prologue {
    private final List<Event> events = new ArrayList<>();
    private @Nullable Trace published;
    private @Nullable State state;
    private long dueAtMillis;
    private long number;
    private long delayedAddress;
    /** The position of the fact that began the delay; 0 if that has left history. */
    private long delayedAtPosition;

    private long endedAtPosition = Long.MAX_VALUE;

    List<Event> events() {
        return events;
    }

    @Nullable
    Trace published() {
        return published;
    }

    /** Null once the message has been routed to queues. */
    @Nullable
    State state() {
        return state;
    }

    /** The address of the message or of its copy, whichever was delayed last; 0 if history does not tell. */
    long delayedAddress() {
        return delayedAddress;
    }

    Delays.@Nullable Pending pending(Stored stored) {
        return state == State.DELAYED
                ? new Delays.Pending(
                        stored.message(), Shelf.entryOf(stored.message(), stored.blob()), dueAtMillis, number)
                : null;
    }

    void read(Trace trace, Note note) {
        if (note instanceof Note.Published it) {
            published = trace;
            tell(trace, Event.Type.PUBLISHED, it.by(), "");
        } else if (note instanceof Note.Unrouted it) {
            state = State.UNROUTABLE;
            tell(
                    trace,
                    Event.Type.UNROUTABLE,
                    Party.NOBODY,
                    it.returned() ? "returned to its publisher" : "no binding matched");
        } else if (note instanceof Note.Delayed it) {
            delay(it.dueAtMillis(), it.number());
            delayedAtPosition = trace.position();
            delayedAddress = it.address();
            tell(trace, Event.Type.DELAYED, Party.NOBODY, "until " + Instant.ofEpochMilli(it.dueAtMillis()));
        } else if (note instanceof Note.DelayEnded it) {
            boolean byHand = !it.by().equals(Party.NOBODY);
            state = it.cancelled() ? State.CANCELLED : null;
            endedAtPosition = trace.position();
            if (byHand || it.cancelled()) {
                tell(
                        trace,
                        it.cancelled() ? Event.Type.CANCELLED : Event.Type.RELEASED,
                        it.by(),
                        byHand ? "by hand" : "by its id");
            }
        } else {
            readTwoPhase(trace, note);
        }
    }

    private void readTwoPhase(Trace trace, Note note) {
        if (note instanceof Note.Prepared) {
            state = State.PREPARED;
            tell(trace, Event.Type.PREPARED, Party.NOBODY, "");
        } else if (note instanceof Note.Checked it) {
            state = state == null ? State.PREPARED : state;
            String check = "check %d of %d".formatted(it.count(), Checks.MAX_CHECKS);
            tell(trace, Event.Type.CHECKED, Party.NOBODY, it.sent() ? check : check + " found its queue gone or full");
        } else if (note instanceof Note.SetAside) {
            state = State.UNDECIDED;
            tell(trace, Event.Type.UNDECIDED, Party.NOBODY, "no check was answered");
        } else if (note instanceof Note.Decided it) {
            state = it.committed() ? null : State.ROLLED_BACK;
            tell(
                    trace,
                    it.committed() ? Event.Type.COMMITTED : Event.Type.ROLLED_BACK,
                    it.by(),
                    it.by().equals(Party.NOBODY) ? "its transaction had been decided already" : "");
        }
    }

    /** For a delayed message whose facts have left history. */
    void found(Resident resident) {
        if (events.isEmpty()) {
            delay(resident.dueAtMillis(), resident.place().offset());
            events.add(new Event(
                    resident.entry().address(),
                    resident.entry().enteredAtMillis(),
                    Event.Type.DELAYED,
                    "",
                    Party.NOBODY,
                    "",
                    "until " + Instant.ofEpochMilli(dueAtMillis)));
        }
    }

    /** For a prepared message, some or all of whose facts may have left history. */
    void foundPrepared(Resident resident) {
        if (events.isEmpty() || state == State.PREPARED) {
            state = State.of(resident.spot());
        }
        if (published == null) {
            Entry entry = resident.entry();
            events.add(new Event(
                    entry.address(),
                    entry.enteredAtMillis(),
                    Event.Type.PREPARED,
                    "",
                    Party.NOBODY,
                    "",
                    "older than history"));
        }
    }

    /** A cancellation by id names no address. It takes effect at once, although the message's facts come later. */
    void lookForCancellation(Reading reading, Stored stored) {
        Fingerprint id = state == State.DELAYED || state == State.CANCELLED ? Delays.idOf(stored.message()) : null;
        for (Trace asked : id == null ? List.<Trace>of() : reading.evidence().cancellationsOf(id)) {
            if (asked.position() > delayedAtPosition && asked.position() < endedAtPosition) {
                events.removeIf(event -> event.type() == Event.Type.CANCELLED);
                tell(asked, Event.Type.CANCELLED, ((Note.CancelAsked) asked.fact()).by(), "by its id");
                state = State.CANCELLED;
                return;
            }
        }
        Delays.Pending pending = pending(stored);
        if (pending != null
                && delayedAtPosition == 0
                && reading.desk().ask(office -> office.delays().isWithdrawn(pending))) {
            state = reading.desk().ask(office -> office.delays().wasReleased(pending)) ? null : State.CANCELLED;
        }
    }

    private void delay(long untilMillis, long delayNumber) {
        state = State.DELAYED;
        dueAtMillis = untilMillis;
        number = delayNumber;
    }

    private void tell(Trace trace, Event.Type type, Extent by, String why) {
        events.add(Event.of(trace, type, "", by, why));
    }
}
