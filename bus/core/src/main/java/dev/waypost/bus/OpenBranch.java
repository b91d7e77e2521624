package dev.waypost.bus;

import dev.waypost.bus.internal.outbox.Row;
import dev.waypost.bus.internal.tcc.BranchId;
import dev.waypost.bus.internal.tcc.Branches;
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
    private final Branches branches;
    private final Storage storage;
    private boolean tried;
    private boolean claimed;

    OpenBranch(BranchId id, Deadline deadline, Transaction transaction, Branches branches, Storage storage) {
        this.id = id;
        this.deadline = deadline;
        this.transaction = transaction;
        this.branches = branches;
        this.storage = storage;
    }

    void enlist() {
        transaction.participant(this, () -> this);
    }

    void tried(Envelope confirm) {
        tried = true;
        try {
            branches.noteTried(transaction.connection(), id);
            storage.outbox().writeForRelay(transaction.connection(), Row.of(confirm));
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
            if (!tried || claimed || !branches.takeNote(transaction.connection(), id)) {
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
            storage.canceller().giveUp(id);
        }
    }

    @Override
    public void afterRollback() {
        storage.canceller().giveUp(id);
    }
}
