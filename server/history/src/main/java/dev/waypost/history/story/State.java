package dev.waypost.history.story;

import dev.waypost.engine.roster.Resident;
import org.jspecify.annotations.Nullable;

/** Where a message is, or how it ended. If a message has several states, the earliest constant here is shown. */
public enum State {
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
    public Resident.@Nullable Spot spot() {
        return switch (this) {
            case UNACKED -> Resident.Spot.UNACKED;
            case RETRYING -> Resident.Spot.RETRYING;
            case BLOCKED -> Resident.Spot.BLOCKED;
            case DELAYED -> Resident.Spot.DELAYED;
            case PREPARED -> Resident.Spot.PREPARED;
            case UNDECIDED -> Resident.Spot.UNDECIDED;
            case QUEUED -> Resident.Spot.READY;
            default -> null;
        };
    }

    public static State of(Resident.Spot spot) {
        return switch (spot) {
            case UNACKED -> UNACKED;
            case RETRYING -> RETRYING;
            case BLOCKED -> BLOCKED;
            case DELAYED -> DELAYED;
            case PREPARED -> PREPARED;
            case UNDECIDED -> UNDECIDED;
            case READY -> QUEUED;
            case DYING -> DEAD;
        };
    }
}
