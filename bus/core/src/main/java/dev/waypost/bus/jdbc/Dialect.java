package dev.waypost.bus.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The SQL that differs between databases. The rest is common, and needs {@code limit} and {@code for update skip
 * locked}.
 */
public interface Dialect {
    /** The dialect of {@code postgresql}, {@code mysql}, {@code mariadb} or {@code h2}, in any letter case. */
    static Dialect of(String product) {
        return switch (product.strip().toLowerCase(Locale.ROOT)) {
            case "postgresql" -> new PostgresDialect();
            case "mysql", "mariadb" -> new MysqlDialect();
            case "h2" -> new H2Dialect();
            default ->
                throw new IllegalArgumentException("There is no dialect for '" + product
                        + "'. PostgreSQL, MySQL, MariaDB and H2 have one; for another database, implement Dialect");
        };
    }

    /** The dialect for this very server, where its version or settings matter. */
    default Dialect fittedTo(Connection connection) throws SQLException {
        return this;
    }

    /**
     * Whether an error such as a deadlock can roll a transaction back and leave the connection working in a new one.
     * The bus then spends two statements to make sure that it commits the transaction that it was called in.
     */
    default boolean goesOnAfterRollback() {
        return true;
    }

    /** Whether nothing can be written through this connection, as on a replica. */
    default boolean isReadOnly(Connection connection) throws SQLException {
        return connection.isReadOnly();
    }

    /** The schema in which the connection finds this table, quoted for SQL. */
    default Optional<String> schemaOf(Connection connection, String table) throws SQLException {
        return Optional.ofNullable(connection.getSchema()).map(name -> '"' + name.replace("\"", "\"\"") + '"');
    }

    /** The column type for up to 1 GiB of bytes. */
    String bytesType();

    /** The column type for up to 1 MiB of text. */
    String textType();

    /** The column type for a 64-bit number that the database generates. */
    String identityType();

    /** Statements that create a table and its indexes, and do nothing where those exist. */
    default List<String> createTable(String table, String columns, Map<String, String> indexedColumnsByName) {
        var statements = new ArrayList<String>();
        statements.add("create table if not exists %s (\n%s\n)".formatted(table, columns));
        indexedColumnsByName.forEach((name, indexed) ->
                statements.add("create index if not exists %s on %s (%s)".formatted(name, table, indexed)));
        return statements;
    }

    /** A statement that adds a column. Where that exists, it does nothing or fails with the SQL state 42S21. */
    default String addColumn(String table, String column) {
        return "alter table %s add column if not exists %s".formatted(table, column);
    }

    /** Whether adding a column rewrites no row, so that a slow change can only be waiting for a lock. */
    default boolean addsColumnsAtOnce() {
        return false;
    }

    /** An expression for the database's time, in milliseconds since 1970. */
    String nowMillis();

    /**
     * Statements that lock the row of a {@code key_hash}, which is the one parameter of each, add 1 to its
     * {@code last_sequence} and set its {@code used_at} to now. A missing row is created with sequence 1.
     */
    List<String> advanceKey(String table);

    /** A statement that inserts a row with only its key, which is the one parameter, unless that row exists. */
    String createRow(String table, String key);

    /** Whether a prepared statement may hold several, between semicolons, which saves a round trip. */
    default boolean joinsStatements() {
        return false;
    }

    /**
     * A statement that deletes rows by their primary key, and waits for no other row. The values are SQL, and more
     * conditions may be added to its end with {@code and}.
     */
    default String deleteRows(String table, String key, List<String> values) {
        return "delete from %s where %s in (%s)".formatted(table, key, String.join(",", values));
    }

    /** Statements that open each of the bus's own transactions. */
    default List<String> transactionSetup() {
        return List.of();
    }
}
