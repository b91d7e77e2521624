package dev.waypost.bus.internal.tcc;

import dev.waypost.bus.internal.ledger.Inbox;
import dev.waypost.bus.internal.sql.Columns;
import dev.waypost.bus.internal.sql.Database;
import dev.waypost.bus.internal.transport.Envelope;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The initiator's side of a branch, up to its commit. A row of the table is a cancel that {@link Canceller} sends when
 * it is due, unless the commit has written the branch's verdict marker first.
 *
 * <p>The commit never touches that row, which its snapshot may not show. An insert meets its rival at any isolation
 * level.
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

    /** Leaves a note beside the confirm. Whatever undoes the one, such as a savepoint, undoes the other. */
    public void noteTried(Connection transaction, BranchId branch) throws SQLException {
        inbox.mark(transaction, branch.triedMarker(), Duration.ZERO);
    }

    /** Returns whether the note was still there. */
    public boolean takeNote(Connection transaction, BranchId branch) throws SQLException {
        return database.update(transaction, "delete from #inbox where marker = ?", branch.triedMarker()) == 1;
    }

    /** Returns false if the time-out was first, and the transaction must then be rolled back. */
    public boolean claimForCommit(Connection transaction, BranchId branch) throws SQLException {
        return inbox.mark(transaction, branch.verdictMarker(), UNTIL_DELETED);
    }
}
