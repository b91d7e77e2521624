package dev.waypost.engine.roster;

import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Entry;

/**
 * A live message, with its status when the listing was made. Delayed and prepared messages have queue id -1. A
 * delayed message has its sequence number as its offset, and is listed until it is due, even if it has been
 * cancelled.
 *
 * @param dueAtMillis when the message's delay or wait for a retry ends; otherwise 0
 */
public record Resident(long queueId, Place place, Spot spot, long dueAtMillis) {
    public Entry entry() {
        return place.entry();
    }

    public enum Spot {
        READY,
        UNACKED,
        RETRYING,
        /** Waiting for an earlier message with the same order key. */
        BLOCKED,
        DYING,
        DELAYED,
        PREPARED,
        /** Prepared, and copied to the undecided queue after its last check. */
        UNDECIDED
    }
}
