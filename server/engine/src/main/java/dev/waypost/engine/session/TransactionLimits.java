package dev.waypost.engine.session;

import dev.waypost.engine.api.refusal.Refusal;

/**
 * A commit is one atomic unit of the journal, so the engine does nothing else until it is done.
 *
 * @param maxBytes of the messages that an open transaction has published
 * @param maxOperations a message counts once for each queue that it enters, and so does each delivery that is settled
 */
public record TransactionLimits(long maxBytes, int maxOperations) {
    void checkSize(long bytes) {
        if (bytes > maxBytes) {
            throw Refusal.preconditionFailed("open transaction is larger than max-transaction-size " + maxBytes);
        }
    }

    public void checkOperations(long count) {
        if (count > maxOperations) {
            throw Refusal.preconditionFailed(
                    "transaction would take more than max-transaction-operations " + maxOperations);
        }
    }
}
