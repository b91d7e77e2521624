package dev.waypost.engine.salvage;

import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.roster.Resident;
import dev.waypost.store.index.Entry;
import org.jspecify.annotations.Nullable;

/**
 * A live message of a queue that salvage has located, with its delivery state.
 *
 * @param dueAtMillis when its wait for a retry ends; 0 if it has none
 * @param death why it is being dead-lettered; null if it is not
 */
record Kept(
        Place place,
        boolean isOut,
        long dueAtMillis,
        @Nullable Reason death) {
    static Kept ready(Place place) {
        return new Kept(place, false, 0, null);
    }

    static Kept after(MessageFacts.Moved move) {
        return new Kept(
                move.place(),
                move.to() == Standing.OUT,
                move.reason().untilMillis(),
                move.to() == Standing.DYING ? move.reason() : null);
    }

    static Kept of(Resident resident, Queue queue) {
        return new Kept(
                resident.place(),
                resident.spot() == Resident.Spot.UNACKED,
                resident.spot() == Resident.Spot.RETRYING ? Math.max(1, resident.dueAtMillis()) : 0,
                queue.dying().get(resident.place()));
    }

    Entry entry() {
        return place.entry();
    }
}
