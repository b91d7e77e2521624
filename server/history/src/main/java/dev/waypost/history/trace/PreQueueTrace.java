package dev.waypost.history.trace;

import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.history.index.TimedFact;
import dev.waypost.store.segment.Extent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message's trace before it entered any queue: its publish, two-phase transaction, delay or lack of a route. */
final class PreQueueTrace {
    final List<TraceEvent> events = new ArrayList<>();
    private @Nullable TimedFact published;
    private @Nullable MessageState state;
    private long dueAtMillis;
    private long number;
    private long delayedAddress;
    /** The position of the fact that began the delay; 0 if that has left history. */
    private long delayedAtPosition;

    private long endedAtPosition = Long.MAX_VALUE;

    @Nullable
    TimedFact published() {
        return published;
    }

    /** Null once the message has been routed to queues. */
    @Nullable
    MessageState state() {
        return state;
    }

    /** The address of the message or of its copy, whichever was delayed last; 0 if history does not tell. */
    long delayedAddress() {
        return delayedAddress;
    }

    @Nullable
    PendingDelay pending(StoredMessage stored) {
        return state == MessageState.DELAYED
                ? new PendingDelay(stored.message(), stored.message().entryAt(stored.blob()), dueAtMillis, number)
                : null;
    }

    void read(TimedFact timed, HistoryNote note) {
        if (note instanceof HistoryNote.Published it) {
            // Each shard that a message goes to has a note of the publish.
            if (published == null) {
                published = timed;
                addEvent(timed, TraceEvent.Type.PUBLISHED, it.by(), "");
            }
        } else if (note instanceof HistoryNote.Unrouted it) {
            state = MessageState.UNROUTABLE;
            addEvent(
                    timed,
                    TraceEvent.Type.UNROUTABLE,
                    it.returned() ? "returned to its publisher" : "no binding matched");
        } else if (note instanceof HistoryNote.Delayed it) {
            delay(it.dueAtMillis(), it.number());
            delayedAtPosition = timed.position();
            delayedAddress = it.address();
            addEvent(timed, TraceEvent.Type.DELAYED, "until " + Instant.ofEpochMilli(it.dueAtMillis()));
        } else if (note instanceof HistoryNote.DelayEnded it) {
            boolean byHand = !it.by().equals(Actor.BROKER);
            state = it.cancelled() ? MessageState.CANCELLED : null;
            endedAtPosition = timed.position();
            if (byHand || it.cancelled()) {
                TraceEvent.Type type = it.cancelled() ? TraceEvent.Type.CANCELLED : TraceEvent.Type.RELEASED;
                addEvent(timed, type, it.by(), byHand ? "by hand" : "by its id");
            }
        } else {
            readTwoPhase(timed, note);
        }
    }

    private void readTwoPhase(TimedFact timed, HistoryNote note) {
        if (note instanceof HistoryNote.Prepared) {
            state = MessageState.PREPARED;
            addEvent(timed, TraceEvent.Type.PREPARED, "");
        } else if (note instanceof HistoryNote.Checked it) {
            state = state == null ? MessageState.PREPARED : state;
            String check = "check %d of %d".formatted(it.count(), CheckSchedule.MAX_CHECKS);
            addEvent(timed, TraceEvent.Type.CHECKED, it.sent() ? check : check + " found its queue gone or full");
        } else if (note instanceof HistoryNote.Undecided) {
            state = MessageState.UNDECIDED;
            addEvent(timed, TraceEvent.Type.UNDECIDED, "no check was answered");
        } else if (note instanceof HistoryNote.Decided it) {
            state = it.committed() ? null : MessageState.ROLLED_BACK;
            String why = it.by().equals(Actor.BROKER) ? "its transaction had been decided already" : "";
            addEvent(timed, it.committed() ? TraceEvent.Type.COMMITTED : TraceEvent.Type.ROLLED_BACK, it.by(), why);
        }
    }

    /** For a delayed message whose facts have left history. */
    void foundDelayed(ListedMessage listed) {
        if (events.isEmpty()) {
            delay(listed.dueAtMillis(), listed.queued().offset());
            events.add(TraceEvent.of(
                    listed.entry(), TraceEvent.Type.DELAYED, "", "until " + Instant.ofEpochMilli(dueAtMillis)));
        }
    }

    /** For a prepared message, some or all of whose facts may have left history. */
    void foundPrepared(ListedMessage listed) {
        if (events.isEmpty() || state == MessageState.PREPARED) {
            state = MessageState.of(listed.status());
        }
        if (published == null) {
            events.add(TraceEvent.of(listed.entry(), TraceEvent.Type.PREPARED, "", "older than history"));
        }
    }

    /** A cancellation by id names no address. It takes effect at once, although the message's facts come later. */
    void lookForCancellation(HistoryReader reader, StoredMessage stored) {
        boolean wasDelayed = state == MessageState.DELAYED || state == MessageState.CANCELLED;
        IdHash id = wasDelayed ? Delay.idOf(stored.message()) : null;
        List<TimedFact> requests = id == null ? List.of() : reader.factFinder().cancellationsOf(id);
        int shard = Shards.ofAddress(stored.blob().address());
        for (TimedFact asked : requests) {
            if (asked.follows(Math.max(delayedAtPosition, Shards.firstAddress(shard)))
                    && asked.position() < endedAtPosition) {
                events.removeIf(event -> event.type() == TraceEvent.Type.CANCELLED);
                Extent by = ((HistoryNote.CancelRequested) asked.fact()).by();
                addEvent(asked, TraceEvent.Type.CANCELLED, by, "by its id");
                state = MessageState.CANCELLED;
                return;
            }
        }
        PendingDelay pending = pending(stored);
        if (pending != null
                && delayedAtPosition == 0
                && reader.broker().callShard(shard, admin -> admin.messages().isCancelledOrReleased(pending))) {
            state = reader.broker().callShard(shard, admin -> admin.messages().wasReleased(pending))
                    ? null
                    : MessageState.CANCELLED;
        }
    }

    private void delay(long untilMillis, long delayNumber) {
        state = MessageState.DELAYED;
        dueAtMillis = untilMillis;
        number = delayNumber;
    }

    private void addEvent(TimedFact timed, TraceEvent.Type type, String why) {
        addEvent(timed, type, Actor.BROKER, why);
    }

    private void addEvent(TimedFact timed, TraceEvent.Type type, Extent by, String why) {
        events.add(TraceEvent.of(timed, type, "", by, why));
    }
}
