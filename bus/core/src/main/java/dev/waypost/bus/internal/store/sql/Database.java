package dev.waypost.bus.internal.store.sql;

import dev.waypost.bus.jdbc.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Runs the bus's own SQL, in which {@code #} stands for the table prefix and {@code :now} for the database's time.
 *
 * <p>Row ids are written into statements rather than bound. PostgreSQL then plans each for the table's present size,
 * where a kept plan from when the outbox was empty would scan it when it is full.
 */
public final class Database {
    private final ConnectionSource connections;
    private final Dialect dialect;
    private final String prefix;
    private final String now;

    @FunctionalInterface
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    public Database(ConnectionSource connections, Dialect dialect, String prefix) {
        this.connections = connections;
        this.dialect = dialect;
        this.prefix = prefix;
        this.now = dialect.nowMillis();
    }

    /** The same tables, by way of other connections. */
    public Database on(ConnectionSource others) {
        return new Database(others, dialect, prefix);
    }

    /** The same tables, under names that hold whichever schema a connection is switched to. */
    public Database qualified() throws SQLException {
        var schema = withConnection(connection -> dialect.schemaOf(connection, prefix + "schema"));
        return schema.isEmpty() || prefix.contains(".")
                ? this
                : new Database(connections, dialect, schema.get() + "." + prefix);
    }

    public Dialect dialect() {
        return dialect;
    }

    public String sql(String template) {
        return template.replace("#", prefix).replace(":now", now);
    }

    public static String list(Collection<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "(", ")"));
    }

    /** Class 23 is any violated constraint, and a primary key is the only one that the bus's inserts can violate. */
    public static boolean isDuplicateKey(SQLException e) {
        return String.valueOf(e.getSQLState()).startsWith("23");
    }

    public <T> T inTransaction(Work<T> work) throws SQLException {
        return connections.use(connection -> {
            boolean automatic = connection.getAutoCommit();
            connection.setAutoCommit(false);
            for (String setup : dialect.transactionSetup()) {
                update(connection, setup);
            }
            T result = committing(connection, work);
            connection.setAutoCommit(automatic);
            return result;
        });
    }

    /** For work that needs no transaction, on a connection that may be in one all the same. */
    public <T> T withConnection(Work<T> work) throws SQLException {
        return connections.use(
                connection -> connection.getAutoCommit() ? work.run(connection) : committing(connection, work));
    }

    private static <T> T committing(Connection connection, Work<T> work) throws SQLException {
        try {
            T result = work.run(connection);
            connection.commit();
            return result;
        } catch (SQLException | RuntimeException | Error e) {
            rollBack(connection, e);
            throw e;
        }
    }

    /** Returns whether the rollback worked. If not, its exception is added to the cause. */
    static boolean rollBack(Connection connection, Throwable cause) {
        try {
            connection.rollback();
            return true;
        } catch (SQLException e) {
            cause.addSuppressed(e);
            return false;
        }
    }

    public <T> List<T> query(String template, RowReader<T> reader, Object... parameters) throws SQLException {
        return withConnection(connection -> query(connection, template, reader, parameters));
    }

    public <T> List<T> query(Connection connection, String template, RowReader<T> reader, Object... parameters)
            throws SQLException {
        if (parameters.length == 0) {
            try (var statement = connection.createStatement()) {
                return readAll(statement.executeQuery(sql(template)), reader);
            }
        }
        try (var statement = connection.prepareStatement(sql(template))) {
            return readAll(bind(statement, parameters).executeQuery(), reader);
        }
    }

    public int update(Connection connection, String template, Object... parameters) throws SQLException {
        if (parameters.length == 0) {
            try (var statement = connection.createStatement()) {
                return statement.executeUpdate(sql(template));
            }
        }
        try (var statement = connection.prepareStatement(sql(template))) {
            return bind(statement, parameters).executeUpdate();
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    private static <T> List<T> readAll(ResultSet rows, RowReader<T> reader) throws SQLException {
        var results = new ArrayList<T>();
        while (rows.next()) {
            results.add(reader.read(rows));
        }
        return results;
    }
}
