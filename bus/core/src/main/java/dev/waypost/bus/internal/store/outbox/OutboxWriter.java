package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Inserts outbox rows in the application's transaction. A message costs one round trip; on PostgreSQL, so does a keyed
 * message.
 */
final class OutboxWriter {
    private static final String INSERT = """
            insert into #outbox (id, message_id, topic, attributes, payload, cancels, attempts, lease_owner, \
            created_at, due_at, application, key_hash, key_sequence) \
            values (?, ?, ?, ?, ?, ?, 0, ?, :now, :now + ?, %s, %s)""";

    private final String plainInsert;
    private final String keyedInsert;
    private final List<String> statementsBefore;
    private final int keysBefore;

    OutboxWriter(Database database, RegisteredApplication application) {
        plainInsert = database.sql(INSERT.formatted(application.id(), "null, null"));
        String insert = database.sql(
                INSERT.formatted(application.id(), "?, (select last_sequence from #keys where key_hash = ?)"));
        var advance = database.dialect().advanceKey(database.sql("#keys"));
        boolean joined = database.dialect().joinsStatements();
        keyedInsert = joined ? String.join("; ", advance) + "; " + insert : insert;
        statementsBefore = joined ? List.of() : advance;
        keysBefore = joined ? advance.size() : 0;
    }

    /** Keys are locked last, and in sorted order, so that two transactions never wait for each other's. */
    void insert(Connection connection, List<OutboxRow> rows, @Nullable Lease lease) throws SQLException {
        var plain = new ArrayList<OutboxRow>();
        var byKey = new TreeMap<Long, List<OutboxRow>>();
        for (var row : rows) {
            Long key = row.keyHash();
            (key == null ? plain : byKey.computeIfAbsent(key, absent -> new ArrayList<>())).add(row);
        }
        if (!plain.isEmpty()) {
            insertPlain(connection, plain, lease);
        }
        for (var sequence : byKey.entrySet()) {
            for (var row : sequence.getValue()) {
                insertKeyed(connection, sequence.getKey(), row, lease);
            }
        }
    }

    private void insertPlain(Connection connection, List<OutboxRow> rows, @Nullable Lease lease) throws SQLException {
        try (var statement = connection.prepareStatement(plainInsert)) {
            if (rows.size() == 1) {
                // The usual case, for which a driver's batch would only be more work.
                bind(statement, 1, rows.get(0), lease);
                statement.executeUpdate();
                return;
            }
            for (var row : rows) {
                bind(statement, 1, row, lease);
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    private void insertKeyed(Connection connection, long key, OutboxRow row, @Nullable Lease lease)
            throws SQLException {
        for (String sql : statementsBefore) {
            try (var statement = connection.prepareStatement(sql)) {
                statement.setLong(1, key);
                statement.execute();
            }
        }
        try (var statement = connection.prepareStatement(keyedInsert)) {
            for (int i = 1; i <= keysBefore; i++) {
                statement.setLong(i, key);
            }
            int next = bind(statement, keysBefore + 1, row, lease);
            statement.setLong(next, key);
            statement.setLong(next + 1, key);
            statement.execute();
        }
    }

    /** Returns the next parameter's number. */
    private static int bind(PreparedStatement statement, int first, OutboxRow row, @Nullable Lease lease)
            throws SQLException {
        statement.setLong(first, row.id());
        EnvelopeColumns.bind(statement, first + 1, row.envelope());
        statement.setInt(first + 5, row.cancels() ? 1 : 0);
        statement.setObject(first + 6, lease == null ? null : lease.owner(), Types.BIGINT);
        statement.setLong(first + 7, lease == null ? 0 : lease.length().toMillis());
        return first + 8;
    }
}
