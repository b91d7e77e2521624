package dev.waypost.engine.routing;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/**
 * A stored message that is about to be enqueued.
 *
 * @param ttlMillis the message's own time to live, or {@link QueueSettings#NONE}
 * @param id null unless some queue de-duplicates it
 * @param claim only for a queue on another shard
 */
public record IncomingMessage(
        IndexEntry entry,
        int priority,
        long ttlMillis,
        @Nullable IdHash id,
        KeyClaim claim) {
    public IncomingMessage(IndexEntry entry, int priority, long ttlMillis, @Nullable IdHash id) {
        this(entry, priority, ttlMillis, id, KeyClaim.NONE);
    }

    IncomingMessage asDeadLetter() {
        return new IncomingMessage(entry.asDeadLetter(), priority, ttlMillis, id, claim);
    }
}
