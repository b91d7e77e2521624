package dev.waypost.history.story;

import dev.waypost.engine.chronicle.HistoryLevel;

/** What a queue allows history to show of its messages. */
record Privacy(HistoryLevel level, boolean exclusive) {
    static final Privacy OPEN = new Privacy(HistoryLevel.FULL, false);

    /** For a deleted queue with no note, which may have been exclusive. */
    static final Privacy UNKNOWN = new Privacy(HistoryLevel.EVENTS, false);

    Privacy orStricter(Privacy other) {
        return new Privacy(level.orStricter(other.level), exclusive || other.exclusive);
    }

    /** For a copy, such as a dead letter. It is never exclusive, but then history keeps no body of it. */
    Privacy inherited() {
        return new Privacy(exclusive ? level.orStricter(HistoryLevel.EVENTS) : level, false);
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
