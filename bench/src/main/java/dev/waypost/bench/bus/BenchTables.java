package dev.waypost.bench.bus;

import com.zaxxer.hikari.HikariDataSource;
import dev.waypost.bus.Bus;
import dev.waypost.bus.BusBuilder;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A connection pool on a scenario's database. In its SQL, {@code #} stands for the tables' prefix. */
final class BenchTables implements AutoCloseable {
    private static final String PREFIX = "waypost_bench_";

    private final HikariDataSource pool = new HikariDataSource();
    private boolean dropOnClosing;

    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    BenchTables(String url, int connections) {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(connections);
    }

    static BenchTables fresh(String url, int connections) throws SQLException {
        var tables = new BenchTables(url, connections);
        tables.drop();
        tables.dropOnClosing = true;
        return tables;
    }

    String url() {
        return pool.getJdbcUrl();
    }

    Connection connection() throws SQLException {
        return pool.getConnection();
    }

    BusBuilder bus(URI broker) {
        return Bus.builder().broker(broker).dataSource(pool).tablePrefix(PREFIX);
    }

    void execute(String sql, Object... parameters) throws SQLException {
        try (var connection = connection()) {
            execute(connection, sql, parameters);
        }
    }

    static void execute(Connection connection, String sql, Object... parameters) throws SQLException {
        try (var statement = prepare(connection, sql, parameters)) {
            statement.execute();
        }
    }

    long number(String query, Object... parameters) throws SQLException {
        try (var connection = connection()) {
            return number(connection, query, parameters);
        }
    }

    static long number(Connection connection, String query, Object... parameters) throws SQLException {
        try (var statement = prepare(connection, query, parameters);
                var row = statement.executeQuery()) {
            row.next();
            return row.getLong(1);
        }
    }

    <T> List<T> rows(String query, RowReader<T> reader) throws SQLException {
        try (var connection = connection();
                var statement = prepare(connection, query);
                var row = statement.executeQuery()) {
            var rows = new ArrayList<T>();
            while (row.next()) {
                rows.add(reader.read(row));
            }
            return rows;
        }
    }

    private static PreparedStatement prepare(Connection connection, String sql, Object... parameters)
            throws SQLException {
        var statement = connection.prepareStatement(sql.replace("#", PREFIX));
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    private void drop() throws SQLException {
        execute(
                "drop table if exists #outbox, #keys, #inbox, #history, #failed, #bindings, #applications, #branches, #guards,"
                        + " #topics, #schema, #accounts, #commits, #effects, #orders, #plain");
    }

    @Override
    public void close() throws SQLException {
        try (pool) {
            if (dropOnClosing) {
                drop();
            }
        }
    }
}
