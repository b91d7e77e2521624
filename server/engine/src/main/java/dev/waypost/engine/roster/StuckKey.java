package dev.waypost.engine.roster;

import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Listing;
import org.jspecify.annotations.Nullable;

/**
 * An order key that messages are waiting for.
 *
 * @param holder the status of the message that holds the key; null if a dead letter holds it
 */
public record StuckKey(Listing<Place> waiting, Resident.@Nullable Spot holder) {}
