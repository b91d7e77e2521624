package dev.waypost.bus.internal.store.inbox;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.store.sql.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The inbox table, with a marker for each message that a group has handled. A method that takes a connection runs in
 * the caller's transaction.
 */
public final class Inbox {
    private final Database database;
    private final String insert;
    private final String select;

    public Inbox(Database database) {
        this.database = database;
        this.insert = database.sql("insert into #inbox (marker, expires_at, topic_marker) values (?, :now + ?, ?)");
        this.select = database.sql("select 1 from #inbox where marker = ?");
    }

    /**
     * Inserts the marker. Returns false if it exists, and the transaction must then be rolled back. If another open
     * transaction has just inserted it, this waits for that to end, so two copies of a message never run at once.
     */
    public boolean mark(Connection connection, InboxMarker marker, Duration retention) throws SQLException {
        try (var statement = connection.prepareStatement(insert)) {
            bind(statement, marker, retention);
            statement.executeUpdate();
            return true;
        } catch (SQLException e) {
            if (Database.isDuplicateKey(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Throws if any marker exists. They are inserted in sorted order, so that two batches cannot deadlock. */
    public void markAll(Connection connection, List<InboxMarker> markers, Duration retention) throws SQLException {
        try (var statement = connection.prepareStatement(insert)) {
            for (var marker : markers.stream()
                    .sorted(Comparator.comparing(InboxMarker::row))
                    .toList()) {
                bind(statement, marker, retention);
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    private static void bind(PreparedStatement statement, InboxMarker marker, Duration retention) throws SQLException {
        statement.setString(1, marker.row());
        statement.setLong(2, retention.toMillis());
        statement.setString(3, marker.topic());
    }

    public boolean mark(Connection connection, String row, Duration retention) throws SQLException {
        return mark(connection, new InboxMarker(row, null), retention);
    }

    /**
     * Called when a marker's row exists. If a message of another topic wrote that row, returns the marker to insert
     * instead. The existing row's expiry is extended, since a duplicate finds the second marker only through the first.
     */
    public Optional<InboxMarker> alternativeTo(InboxMarker taken, Duration retention) throws SQLException {
        String own = taken.topic();
        if (own == null) {
            return Optional.empty();
        }
        int rows = database.withConnection(connection -> database.update(
                connection,
                "update #inbox set expires_at = greatest(expires_at, :now + ?) where marker = ? and topic_marker <> ?",
                retention.toMillis(),
                taken.row(),
                own));
        return rows == 0 ? Optional.empty() : Optional.of(new InboxMarker(own, null));
    }

    /** Marks a message that is acked by hand after its handler's transaction has ended. */
    public void markInOwnTransaction(InboxMarker marker, Duration retention) throws SQLException {
        if (!database.withConnection(connection -> mark(connection, marker, retention))) {
            var alternative = alternativeTo(marker, retention);
            if (alternative.isPresent()) {
                database.withConnection(connection -> mark(connection, alternative.get(), retention));
            }
        }
    }

    /**
     * Throws if a handler has swallowed an error that undid its transaction. After one, PostgreSQL turns a commit into
     * a rollback without a word, and MySQL may have begun a new transaction.
     */
    void verify(Connection connection, @Nullable String marker) throws SQLException {
        try (var statement = connection.prepareStatement(select)) {
            statement.setString(1, requireNonNullElse(marker, ""));
            try (var rows = statement.executeQuery()) {
                if (marker != null && !rows.next()) {
                    throw new SQLException("The handler's transaction was rolled back while it ran");
                }
            }
        }
    }

    /** Returns whether the marker existed. */
    boolean unmark(Connection connection, String marker) throws SQLException {
        return database.update(connection, "delete from #inbox where marker = ?", marker) > 0;
    }
}
