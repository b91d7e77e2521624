package dev.waypost.engine.route;

import dev.waypost.engine.id.Fingerprint;
import dev.waypost.store.index.Entry;
import org.jspecify.annotations.Nullable;

/**
 * A stored message that is about to be enqueued.
 *
 * @param ttlMillis the message's own time to live, or {@link QueueSettings#NONE}
 * @param id null unless some queue de-duplicates it
 */
public record Arrival(
        Entry entry, int priority, long ttlMillis, @Nullable Fingerprint id) {}
