package dev.waypost.engine.salvage;

import org.jspecify.annotations.Nullable;

/**
 * Messages that followed one another and are lost for one cause.
 *
 * @param host null for delayed and prepared messages, as is {@code queue}
 * @param fromMillis when the first entered its queue or was due; 0 if that is unknown
 * @param afterId the {@code message_id} of the intact message before them, if it has one
 */
public record Loss(
        @Nullable String host,
        @Nullable String queue,
        long count,
        Cause cause,
        long fromMillis,
        long toMillis,
        @Nullable String afterId,
        @Nullable String beforeId) {

    public enum Cause {
        /** Their content is damaged, or in a file that is missing. */
        CONTENT,
        /** The index entries that led to them are damaged, and the journal no longer has the facts behind those. */
        INDEX,
        /** They entered the queue while the journal is unreadable, and may have left it then too. */
        FACTS
    }
}
