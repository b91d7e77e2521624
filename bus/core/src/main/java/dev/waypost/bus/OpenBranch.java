package dev.waypost.bus;

import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.internal.store.tcc.BranchId;
import dev.waypost.bus.internal.store.tcc.BranchTable;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.SQLException;

/**
 * A branch in the initiator's transaction. It writes its decision marker just before the commit, so that the branch's
 * time-out can win until then.
 */
final class OpenBranch implements Transaction.Participant {
    private final BranchId id;
    private final Deadline deadline;
    private final Transaction transaction;
    private final BranchTable branches;
    private final Store store;
    private boolean tried;
    private boolean claimed;

    OpenBranch(BranchId id, Deadline deadline, Transaction transaction, BranchTable branches, Store store) {
        this.id = id;
        this.deadline = deadline;
        this.transaction = transaction;
        this.branches = branches;
        this.store = store;
    }

    void enlist() {
        transaction.participant(this, () -> this);
    }

    void tried(Envelope confirm) {
        tried = true;
        try {
            branches.markTried(transaction.connection(), id);
            store.outbox().writeForRelay(transaction.connection(), OutboxRow.of(confirm));
        } catch (SQLException e) {
            tried = false;
            throw new BusException("Cannot write the confirm of branch " + id, e);
        }
        // If the commit has already begun, enlisting again runs beforeCommit.
        enlist();
    }

    @Override
    public void beforeCommit() {
        try {
            if (!tried || claimed || !branches.removeTriedMarker(transaction.connection(), id)) {
                return;
            }
            if (!branches.claimForCommit(transaction.connection(), id) || deadline.hasPassed()) {
                throw new BranchCancelled("The branch " + id + " has timed out, so its transaction cannot commit");
            }
            claimed = true;
        } catch (SQLException e) {
            throw new BusException("Cannot confirm the branch " + id, e);
        }
    }

    @Override
    public void afterCommit() {
        if (!claimed) {
            store.canceller().cancelSoon(id);
        }
    }

    @Override
    public void afterRollback() {
        store.canceller().cancelSoon(id);
    }
}
