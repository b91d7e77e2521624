package dev.waypost.bus.internal.tcc;

import dev.waypost.bus.internal.ledger.Inbox;
import dev.waypost.bus.internal.sql.Columns;
import dev.waypost.bus.internal.sql.Database;
import dev.waypost.bus.internal.transport.Envelope;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The initiator's open branches. A row is a cancel message that {@link Canceller} sends when it is due, unless the
 * commit has inserted the branch's decision marker first.
 *
 * <p>The commit never touches that row, which its snapshot may not show. Two inserts of one marker conflict at any
 * isolation level.
 */
public final class Branches {
    /** A commit's marker must outlast the branch's row however long the application is down, and goes with it. */
    private static final Duration UNTIL_DELETED = Duration.ofDays(365_000);

    private final Database database;
    private final Inbox inbox;

    public Branches(Database database, Inbox inbox) {
        this.database = database;
        this.inbox = inbox;
    }

    /** For a connection outside the initiator's transaction. */
    public int record(Connection connection, BranchId branch, Envelope cancel, Duration timeout) throws SQLException {
        try (var insert = connection.prepareStatement(database.sql("insert into #branches"
                + " (message_id, topic, attributes, payload, marker, due_at) values (?, ?, ?, ?, ?, :now + ?)"))) {
            Columns.bind(insert, 1, cancel);
            insert.setString(5, branch.verdictMarker());
            insert.setLong(6, timeout.toMillis());
            return insert.executeUpdate();
        }
    }

    /** Writes a marker beside the confirm message, so that a rollback to a savepoint undoes both or neither. */
    public void noteTried(Connection transaction, BranchId branch) throws SQLException {
        inbox.mark(transaction, branch.triedMarker(), Duration.ZERO);
    }

    /** Returns whether the marker was still there. */
    public boolean takeNote(Connection transaction, BranchId branch) throws SQLException {
        return database.update(transaction, "delete from #inbox where marker = ?", branch.triedMarker()) == 1;
    }

    /** Returns false if the time-out was first, and the transaction must then be rolled back. */
    public boolean claimForCommit(Connection transaction, BranchId branch) throws SQLException {
        return inbox.mark(transaction, branch.verdictMarker(), UNTIL_DELETED);
    }
}
