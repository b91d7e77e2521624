package dev.waypost.history.index;

import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.MessageFacts;
import org.jspecify.annotations.Nullable;

/** Rare events in a message's life. Each is an index term, so that a search can go straight to them. */
public enum Mark {
    DIED,
    EXPIRED,
    DELAYED,
    ROLLED_BACK,
    UNROUTED,
    TURNED_AWAY;

    public static @Nullable Mark of(Fact<?> fact) {
        if (fact instanceof MessageFacts.Moved moved) {
            return of(moved.reason().cause());
        }
        if (fact instanceof Note.Copied copied) {
            return copied.deadLetter() ? DIED : null;
        }
        if (fact instanceof Note.Decided decided) {
            return decided.committed() ? null : ROLLED_BACK;
        }
        if (fact instanceof Note.Delayed) {
            return DELAYED;
        }
        return fact instanceof Note.Unrouted ? UNROUTED : fact instanceof Note.TurnedAway ? TURNED_AWAY : null;
    }

    static @Nullable Mark of(Cause cause) {
        return switch (cause) {
            case REJECTED, EXHAUSTED -> DIED;
            case EXPIRED -> EXPIRED;
            default -> null;
        };
    }

    public long term() {
        return Term.MARK.of(name());
    }
}
