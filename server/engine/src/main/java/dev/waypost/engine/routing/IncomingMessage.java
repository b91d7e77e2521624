package dev.waypost.engine.routing;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/**
 * A stored message that is about to be enqueued.
 *
 * @param ttlMillis the message's own time to live, or {@link QueueSettings#NONE}
 * @param id null unless some queue de-duplicates it
 */
public record IncomingMessage(
        IndexEntry entry,
        int priority,
        long ttlMillis,
        @Nullable IdHash id) {
    IncomingMessage asDeadLetter() {
        return new IncomingMessage(entry.asDeadLetter(), priority, ttlMillis, id);
    }
}
