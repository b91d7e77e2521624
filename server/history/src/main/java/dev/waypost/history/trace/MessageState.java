package dev.waypost.history.trace;

import dev.waypost.engine.api.view.ListedMessage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a message is, or how it ended. If a message has several states, the earliest constant here is shown. */
public enum MessageState {
    /** Prepared, and set aside after its last check. */
    UNDECIDED,
    PREPARED,
    UNACKED,
    RETRYING,
    BLOCKED,
    DELAYED,
    QUEUED,
    DEAD,
    /** A full queue refused it. */
    REFUSED,
    UNROUTABLE,
    EXPIRED,
    /** Purged, dropped for its queue's length, deleted with its queue, or removed by hand. */
    DISCARDED,
    ACKED,
    DUPLICATE,
    CANCELLED,
    ROLLED_BACK;

    /** Whether its publisher has not committed it, so that it must reach no consumer. */
    public boolean isUncommitted() {
        return this == PREPARED || this == UNDECIDED || this == ROLLED_BACK;
    }

    /** Where the queues keep a message in this state; null if it may have ended. */
    public ListedMessage.@Nullable Status status() {
        return Stream.of(ListedMessage.Status.values())
                .filter(status -> this != DEAD && of(status) == this)
                .findFirst()
                .orElse(null);
    }

    public static MessageState of(ListedMessage.Status status) {
        return switch (status) {
            case UNACKED -> UNACKED;
            case RETRYING -> RETRYING;
            case BLOCKED -> BLOCKED;
            case DELAYED -> DELAYED;
            case PREPARED -> PREPARED;
            case UNDECIDED -> UNDECIDED;
            case READY -> QUEUED;
            case DEAD_LETTERING -> DEAD;
        };
    }
}
