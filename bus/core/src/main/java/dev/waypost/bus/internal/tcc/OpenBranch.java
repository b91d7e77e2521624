package dev.waypost.bus.internal.tcc;

import dev.waypost.bus.BranchCancelled;
import dev.waypost.bus.BusException;
import dev.waypost.bus.internal.store.outbox.Outbox;
import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.internal.store.tcc.BranchCanceller;
import dev.waypost.bus.internal.store.tcc.BranchId;
import dev.waypost.bus.internal.store.tcc.BranchTable;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.SQLException;
import java.util.function.Function;

/**
 * A branch in the initiator's transaction. It writes its decision marker just before the commit, so that the branch's
 * time-out can win until then.
 */
final class OpenBranch implements Transaction.Participant {
    private final BranchId id;
    private final Deadline deadline;
    private final Transaction transaction;
    private final BranchTable branches;
    private final Outbox outbox;
    private final BranchCanceller canceller;
    private final Function<String, BranchCancelled> newBranchCancelled;
    private boolean tried;
    private boolean claimed;

    OpenBranch(
            BranchId id,
            Deadline deadline,
            Transaction transaction,
            BranchTable branches,
            Outbox outbox,
            BranchCanceller canceller,
            Function<String, BranchCancelled> newBranchCancelled) {
        this.id = id;
        this.deadline = deadline;
        this.transaction = transaction;
        this.branches = branches;
        this.outbox = outbox;
        this.canceller = canceller;
        this.newBranchCancelled = newBranchCancelled;
    }

    void enlist() {
        transaction.participant(this, () -> this);
    }

    void tried(Envelope confirm) {
        tried = true;
        try {
            branches.markTried(transaction.connection(), id);
            outbox.writeForRelay(transaction.connection(), OutboxRow.of(confirm));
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
                throw newBranchCancelled.apply("The branch " + id + " has timed out, so its transaction cannot commit");
            }
            claimed = true;
        } catch (SQLException e) {
            throw new BusException("Cannot confirm the branch " + id, e);
        }
    }

    @Override
    public void afterCommit() {
        if (!claimed) {
            canceller.cancelSoon(id);
        }
    }

    @Override
    public void afterRollback() {
        canceller.cancelSoon(id);
    }
}
