package dev.waypost.bus.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

final class MysqlDialect implements Dialect {
    /** Put before a statement that locks a row which may be newer than the transaction's snapshot. */
    private final String bypassSnapshotPrefix;

    MysqlDialect() {
        this("");
    }

    private MysqlDialect(String bypassSnapshotPrefix) {
        this.bypassSnapshotPrefix = bypassSnapshotPrefix;
    }

    /** MariaDB's snapshot isolation, the default from 11.6.2, would fail the later of two transactions with one key. */
    @Override
    public Dialect fittedTo(Connection connection) throws SQLException {
        try (var statement = connection.createStatement();
                var found = statement.executeQuery("show variables like 'innodb_snapshot_isolation'")) {
            return found.next() ? new MysqlDialect("set statement innodb_snapshot_isolation = off for ") : this;
        }
    }

    @Override
    public boolean isReadOnly(Connection connection) throws SQLException {
        try (var statement = connection.createStatement();
                var row =
                        statement.executeQuery("show variables where variable_name = 'read_only' and value <> 'OFF'")) {
            return connection.isReadOnly() || row.next();
        }
    }

    @Override
    public Optional<String> schemaOf(Connection connection, String table) throws SQLException {
        try (var statement = connection.createStatement();
                var row = statement.executeQuery("select database()")) {
            return Optional.ofNullable(row.next() ? row.getString(1) : null)
                    .map(name -> '`' + name.replace("`", "``") + '`');
        }
    }

    @Override
    public String bytesType() {
        return "longblob";
    }

    @Override
    public String textType() {
        return "mediumtext";
    }

    @Override
    public String createRow(String table, String key) {
        return "insert into %s (%s) values (?) on duplicate key update %2$s = %2$s".formatted(table, key);
    }

    @Override
    public boolean addsColumnsAtOnce() {
        return true;
    }

    @Override
    public String identityType() {
        return "bigint auto_increment";
    }

    /** MySQL has no {@code create index if not exists}. */
    @Override
    public List<String> createTable(String table, String columns, Map<String, String> indexedColumnsByName) {
        var body = new StringBuilder(columns);
        indexedColumnsByName.forEach((name, indexed) -> body.append(",\n  index %s (%s)".formatted(name, indexed)));
        return List.of("create table if not exists %s (\n%s\n) engine InnoDB character set utf8mb4 collate utf8mb4_bin"
                .formatted(table, body));
    }

    /** MySQL has no {@code add column if not exists}. */
    @Override
    public String addColumn(String table, String column) {
        return "alter table %s add column %s".formatted(table, column);
    }

    /** Not {@code unix_timestamp(now(3))}, which is an hour off once a year where clocks are set back. */
    @Override
    public String nowMillis() {
        return "(timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000)";
    }

    @Override
    public List<String> advanceKey(String table) {
        return List.of(
                bypassSnapshotPrefix + "insert into " + table + " (key_hash, last_sequence, used_at) values (?, 1, "
                        + nowMillis() + ") on duplicate key update last_sequence = last_sequence + 1, used_at = "
                        + nowMillis());
    }

    /** With {@code in}, a small table is scanned whatever the hint, and a scan waits for every uncommitted row. */
    @Override
    public String deleteRows(String table, String key, List<String> values) {
        return "delete %1$s from (select %3$s as doomed) d straight_join %1$s force index (primary) where %2$s = d.doomed"
                .formatted(table, key, String.join(" as doomed union all select ", values));
    }

    /** The default level locks the gaps between rows, which would make the application's inserts wait. */
    @Override
    public List<String> transactionSetup() {
        return List.of("set transaction isolation level read committed");
    }
}
