package dev.waypost.engine.roster;

import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Entry;

/**
 * A live message, and where it stood when the roster was drawn up. A delayed one has queue id -1, and its number as its
 * offset; it is listed until it is due, even if it has been cancelled. A prepared one has queue id -1 too.
 *
 * @param dueAtMillis when its delay or its wait for a retry ends; otherwise 0
 */
public record Resident(long queueId, Place place, Spot spot, long dueAtMillis) {
    public Entry entry() {
        return place.entry();
    }

    public enum Spot {
        READY,
        UNACKED,
        RETRYING,
        /** Behind an earlier message with its key. */
        BLOCKED,
        /** About to be dead-lettered. */
        DYING,
        DELAYED,
        PREPARED,
        /** Prepared, and set aside after its last check. */
        UNDECIDED
    }
}
