package dev.waypost.spring.internal.transaction;

import dev.waypost.bus.Prepared;
import java.util.HashSet;
import java.util.Set;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Commits or rolls back prepared messages when a Spring transaction ends, if its outcome is certain. */
public final class PendingDecision implements TransactionSynchronization {
    private final Prepared prepared;
    private final Set<Object> laterSavepoints = new HashSet<>();
    private boolean undone;
    private boolean mayHaveCommitted;
    private boolean sawBeforeCompletion;

    public PendingDecision(Prepared prepared) {
        this.prepared = prepared;
    }

    /** Marks the start of the commit for decisions that were registered too late to get {@link #beforeCommit}. */
    static void commitBegins() {
        for (var synchronization : TransactionSynchronizationManager.getSynchronizations()) {
            if (synchronization instanceof PendingDecision pending) {
                pending.mayHaveCommitted = true;
            }
        }
    }

    @Override
    public void savepoint(Object savepoint) {
        laterSavepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        undone |= !laterSavepoints.contains(savepoint);
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        mayHaveCommitted = true;
    }

    @Override
    public void beforeCompletion() {
        sawBeforeCompletion = true;
    }

    /** Spring also reports a rollback after a commit whose answer was lost, so that case is left to the checker. */
    @Override
    public void afterCompletion(int status) {
        if (undone || (status == STATUS_ROLLED_BACK && sawBeforeCompletion && !mayHaveCommitted)) {
            prepared.rollBack();
        } else if (status == STATUS_COMMITTED) {
            prepared.commit();
        }
    }
}
