package dev.waypost.history.trace;

import dev.waypost.engine.api.fact.HistoryLevel;

/** What a queue allows history to show of its messages. */
record QueuePrivacy(HistoryLevel level, boolean exclusive) {
    static final QueuePrivacy OPEN = new QueuePrivacy(HistoryLevel.FULL, false);

    /** For a deleted queue with no note, which may have been exclusive. */
    static final QueuePrivacy UNKNOWN = new QueuePrivacy(HistoryLevel.EVENTS, false);

    QueuePrivacy orStricter(QueuePrivacy other) {
        return new QueuePrivacy(level.orStricter(other.level), exclusive || other.exclusive);
    }

    /** For a copy, such as a dead letter. It is never exclusive, but then history keeps no body of it. */
    QueuePrivacy inherited() {
        return new QueuePrivacy(exclusive ? level.orStricter(HistoryLevel.EVENTS) : level, false);
    }

    boolean hidesMessage(boolean hasLeft) {
        return hasLeft && level == HistoryLevel.NONE;
    }

    BodyAccess bodyAccess(boolean hasLeft, boolean hasTag) {
        if (exclusive) {
            return BodyAccess.EXCLUSIVE;
        }
        if (hasLeft && level != HistoryLevel.FULL) {
            return BodyAccess.NOT_KEPT;
        }
        return hasLeft && !hasTag ? BodyAccess.NEEDS_TAG : BodyAccess.ALLOWED;
    }
}
