package dev.waypost.bus.internal.store.tcc;

import dev.waypost.bus.internal.store.inbox.Inbox;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.transport.Envelope;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The initiator's open branches. A row is a cancel message that {@link BranchCanceller} sends when it is due, unless
 * the commit has inserted the branch's decision marker first.
 *
 * <p>The commit never touches that row, which its snapshot may not show. Two inserts of one marker conflict at any
 * isolation level.
 */
public final class BranchTable {
    /** A commit's marker must outlast the branch's row however long the application is down, and goes with it. */
    private static final Duration UNTIL_DELETED = Duration.ofDays(365_000);

    private final Database database;
    private final Inbox inbox;

    public BranchTable(Database database, Inbox inbox) {
        this.database = database;
        this.inbox = inbox;
    }

    /** For a connection outside the initiator's transaction. */
    public int record(Connection connection, BranchId branch, Envelope cancel, Duration timeout) throws SQLException {
        try (var insert = connection.prepareStatement(database.sql("insert into #branches"
                + " (message_id, topic, attributes, payload, marker, due_at) values (?, ?, ?, ?, ?, :now + ?)"))) {
            EnvelopeColumns.bind(insert, 1, cancel);
            insert.setString(5, branch.decisionMarker());
            insert.setLong(6, timeout.toMillis());
            return insert.executeUpdate();
        }
    }

    /** Writes a marker beside the confirm message, so that a rollback to a savepoint undoes both or neither. */
    public void markTried(Connection transaction, BranchId branch) throws SQLException {
        inbox.mark(transaction, branch.triedMarker(), Duration.ZERO);
    }

    /** Returns whether the marker was still there. */
    public boolean removeTriedMarker(Connection transaction, BranchId branch) throws SQLException {
        return database.update(transaction, "delete from #inbox where marker = ?", branch.triedMarker()) == 1;
    }

    /** Returns false if the time-out was first, and the transaction must then be rolled back. */
    public boolean claimForCommit(Connection transaction, BranchId branch) throws SQLException {
        return inbox.mark(transaction, branch.decisionMarker(), UNTIL_DELETED);
    }
}
