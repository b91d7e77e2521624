package dev.waypost.engine.api.view;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.store.index.IndexEntry;

/**
 * A live message, with its status when the listing was made. Delayed and prepared messages have queue id -1. A
 * delayed message has its sequence number as its offset, and is listed until it is due, even if it has been
 * cancelled.
 *
 * @param dueAtMillis when the message's delay or wait for a retry ends; otherwise 0
 */
public record ListedMessage(long queueId, QueuedMessage queued, Status status, long dueAtMillis) {
    public IndexEntry entry() {
        return queued.entry();
    }

    public enum Status {
        READY,
        UNACKED,
        RETRYING,
        /** Waiting for an earlier message with the same order key. */
        BLOCKED,
        DEAD_LETTERING,
        DELAYED,
        PREPARED,
        /** Prepared, and copied to the undecided queue after its last check. */
        UNDECIDED
    }
}
