package dev.waypost.engine.route;

import dev.waypost.engine.id.Fingerprint;
import dev.waypost.store.index.Entry;
import org.jspecify.annotations.Nullable;

/**
 * A stored message that is about to enter queues.
 *
 * @param ttlMillis the message's own time to live, or {@link QueueSettings#NONE}
 * @param id null unless some queue is to check it for a repeat
 */
public record Arrival(
        Entry entry, int priority, long ttlMillis, @Nullable Fingerprint id) {}
