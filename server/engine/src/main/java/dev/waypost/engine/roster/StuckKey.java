package dev.waypost.engine.roster;

import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Listing;
import org.jspecify.annotations.Nullable;

/**
 * An order key that messages are waiting for.
 *
 * @param holder where the message that holds it stands; null if that is dead, and its dead letter keeps the key
 */
public record StuckKey(Listing<Place> waiting, Resident.@Nullable Spot holder) {}
