package dev.waypost.spring;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.bus.Prepared;
import dev.waypost.spring.internal.transaction.PendingDecision;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Prepares messages that follow this thread's Spring transaction, whichever transaction manager runs it. */
public final class TwoPhasePublisher {
    private final Bus bus;

    public TwoPhasePublisher(Bus bus) {
        this.bus = bus;
    }

    /**
     * As {@link Bus#prepare}, and decides when the transaction has ended.
     *
     * @return {@link Prepared#id}
     */
    public String prepare(String checker, String reference, Message... messages) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            throw new IllegalStateException(
                    "No transaction is active. Outside one, use Bus.prepare and decide yourself");
        }
        var prepared = bus.prepare(checker, reference, messages);
        TransactionSynchronizationManager.registerSynchronization(new PendingDecision(prepared));
        return prepared.id();
    }
}
