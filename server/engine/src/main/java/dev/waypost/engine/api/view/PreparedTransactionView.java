package dev.waypost.engine.api.view;

import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.feature.twophase.PreparedTransaction;

/**
 * An immutable snapshot of an open two-phase transaction.
 *
 * @param first the message that opened it
 * @param undecided its last check went unanswered
 */
public record PreparedTransactionView(
        String host,
        String id,
        PreparedTransaction.CheckSchedule checkSchedule,
        int messages,
        PreparedMessage first,
        boolean undecided) {
    public static PreparedTransactionView of(String host, PreparedTransaction open) {
        return new PreparedTransactionView(
                host,
                open.id().text(),
                open.checkSchedule(),
                open.messages().size(),
                open.messages().get(0),
                open.isUndecided());
    }
}
