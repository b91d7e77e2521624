package dev.waypost.salvage;

import org.jspecify.annotations.Nullable;

/**
 * Consecutive messages that are lost for the same cause.
 *
 * @param host null for delayed and prepared messages, as is {@code queue}
 * @param fromMillis when the first of them entered its queue or was due; 0 if that is unknown
 * @param afterId the {@code message_id} of the intact message before them, if it has one
 */
public record LostMessages(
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
        /** Their index entries are damaged, and the journal no longer has the facts to rebuild those from. */
        INDEX,
        /** They were enqueued in an unreadable part of the journal, and may have been acked there too. */
        FACTS
    }
}
