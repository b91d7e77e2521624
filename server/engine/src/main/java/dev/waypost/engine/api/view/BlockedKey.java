package dev.waypost.engine.api.view;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.store.index.IndexListing;
import org.jspecify.annotations.Nullable;

/**
 * An order key that messages are waiting for.
 *
 * @param holder the status of the message that holds the key; null if a dead letter holds it
 */
public record BlockedKey(IndexListing<QueuedMessage> waiting, ListedMessage.@Nullable Status holder) {}
