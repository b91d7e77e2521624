package dev.waypost.engine.api.view;

import dev.waypost.engine.api.message.Message;
import dev.waypost.store.index.IndexEntry;

/**
 * An immutable snapshot of an open two-phase transaction.
 *
 * @param first the message that opened it, without its body
 * @param undecided its last check went unanswered
 */
public record PreparedTransactionView(
        String host,
        String id,
        CheckSchedule checkSchedule,
        int messages,
        Message first,
        IndexEntry firstEntry,
        boolean undecided) {}
