package dev.waypost.history.index;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import org.jspecify.annotations.Nullable;

/** Rare events in a message's life, for searches to go straight to. Search files store the hashes of these names. */
public enum RareEvent {
    DIED,
    EXPIRED,
    DELAYED,
    ROLLED_BACK,
    UNROUTED,
    TURNED_AWAY;

    public static @Nullable RareEvent of(Fact fact) {
        if (fact instanceof MessageFacts.Moved moved) {
            return of(moved.reason().cause());
        }
        if (fact instanceof HistoryNote.Copied copied) {
            return copied.deadLetter() ? DIED : null;
        }
        if (fact instanceof HistoryNote.Decided decided) {
            return decided.committed() ? null : ROLLED_BACK;
        }
        if (fact instanceof HistoryNote.Delayed) {
            return DELAYED;
        }
        if (fact instanceof HistoryNote.Unrouted) {
            return UNROUTED;
        }
        return fact instanceof HistoryNote.NotEnqueued ? TURNED_AWAY : null;
    }

    static @Nullable RareEvent of(MoveCause cause) {
        return switch (cause) {
            case REJECTED, EXHAUSTED -> DIED;
            case EXPIRED -> EXPIRED;
            default -> null;
        };
    }

    public long term() {
        return IndexTerm.RARE_EVENT.of(name());
    }
}
