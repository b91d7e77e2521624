package dev.waypost.bus.internal.store;

import dev.waypost.bus.BusException;
import dev.waypost.bus.internal.store.inbox.RollbackDetector;
import dev.waypost.bus.internal.store.outbox.Outbox;
import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The outbox rows of one transaction, held in memory and inserted just before the commit, so that order keys are locked
 * only for that long. Only the transaction's thread uses it.
 */
final class PendingRows implements Transaction.Participant {
    private static final long MAX_BYTES = 256 << 20;

    private final Outbox outbox;
    private final RollbackDetector rollbackDetector;
    private final Transaction transaction;
    private final List<OutboxRow> rows = new ArrayList<>();
    private final IdentityHashMap<Object, Integer> rowsAtSavepoint = new IdentityHashMap<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private long bytes;
    private boolean committing;

    PendingRows(Outbox outbox, RollbackDetector rollbackDetector, Transaction transaction) {
        this.rollbackDetector = rollbackDetector;
        this.outbox = outbox;
        this.transaction = transaction;
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    void add(OutboxRow row) {
        try {
            if (!committing) {
                rollbackDetector.writeMarker(transaction.connection());
            }
        } catch (SQLException e) {
            throw new BusException("Cannot write to the outbox", e);
        }
        addLast(row);
    }

    /** Skips the rollback detection, for a row after which the application runs no statement. */
    void addLast(OutboxRow row) {
        if (bytes > MAX_BYTES) {
            throw new BusException(
                    "A transaction can hold back 256 MiB of messages. For more, publish them all on its connection");
        }
        bytes += row.sizeBytes();
        rows.add(row);
        if (committing) {
            beforeCommit();
        }
    }

    @Override
    public void beforeCommit() {
        committing = true;
        if (rows.isEmpty()) {
            return;
        }
        try {
            rollbackDetector.verifyAndRemoveMarker(transaction.connection());
            afterCommit.add(outbox.write(transaction.connection(), List.copyOf(rows)));
            rows.clear();
        } catch (SQLException e) {
            throw new BusException("Cannot write to the outbox", e);
        }
    }

    @Override
    public void afterCommit() {
        afterCommit.forEach(Runnable::run);
        afterCommit.clear();
    }

    @Override
    public void savepoint(Object savepoint) {
        rowsAtSavepoint.put(savepoint, rows.size());
    }

    @Override
    public void rolledBackTo(Object savepoint) {
        var undone = rows.subList(Math.min(rowsAtSavepoint.getOrDefault(savepoint, 0), rows.size()), rows.size());
        bytes -= undone.stream().mapToLong(OutboxRow::sizeBytes).sum();
        undone.clear();
        if (rows.isEmpty()) {
            rollbackDetector.reset();
        }
    }
}
