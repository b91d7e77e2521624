package dev.waypost.bus.internal.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.sql.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The markers of what each group has done. A method that takes a connection runs in the caller's transaction. */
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
     * Returns false if the marker is there, and the transaction must then be rolled back. If another transaction has
     * just written it, this waits to see how that ends, so two copies of a message never run at once.
     */
    public boolean mark(Connection connection, Marker marker, Duration retention) throws SQLException {
        try (var statement = connection.prepareStatement(insert)) {
            bind(statement, marker, retention);
            statement.executeUpdate();
            return true;
        } catch (SQLException e) {
            // Class 23 is a violated constraint, and the primary key is the only one in reach.
            if (String.valueOf(e.getSQLState()).startsWith("23")) {
                return false;
            }
            throw e;
        }
    }

    /** Throws if any is there. They are written in order, so that two batches cannot wait for each other. */
    public void markAll(Connection connection, List<Marker> markers, Duration retention) throws SQLException {
        try (var statement = connection.prepareStatement(insert)) {
            for (var marker :
                    markers.stream().sorted(Comparator.comparing(Marker::row)).toList()) {
                bind(statement, marker, retention);
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    private static void bind(PreparedStatement statement, Marker marker, Duration retention) throws SQLException {
        statement.setString(1, marker.row());
        statement.setLong(2, retention.toMillis());
        statement.setString(3, marker.topic());
    }

    public boolean mark(Connection connection, String row, Duration retention) throws SQLException {
        return mark(connection, new Marker(row, null), retention);
    }

    /**
     * For a marker that was found to be there: the one to write in its place, if another topic's message has the row.
     * That row is made to last as long, since a duplicate finds its way to the second one only through it.
     */
    public Optional<Marker> alternativeTo(Marker taken, Duration retention) throws SQLException {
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
        return rows == 0 ? Optional.empty() : Optional.of(new Marker(own, null));
    }

    /**
     * Throws if a handler has swallowed an error that undid its transaction. After one, PostgreSQL turns a commit into
     * a rollback without a word, and MySQL may have begun a new transaction.
     */
    public void verify(Connection connection, @Nullable String marker) throws SQLException {
        try (var statement = connection.prepareStatement(select)) {
            statement.setString(1, requireNonNullElse(marker, ""));
            try (var rows = statement.executeQuery()) {
                if (marker != null && !rows.next()) {
                    throw new SQLException("The handler's transaction was rolled back while it ran");
                }
            }
        }
    }

    /** Returns whether it was there. */
    public boolean unmark(Connection connection, String marker) throws SQLException {
        return database.update(connection, "delete from #inbox where marker = ?", marker) > 0;
    }
}
