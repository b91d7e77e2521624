package dev.waypost.bus.internal.store.outbox;

import static dev.waypost.bus.internal.store.sql.Database.list;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.thread.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds and leases rows for one relay.
 *
 * <p>Rows behind a stuck row of their key are due but cannot be sent, and there may be millions. So a search starts
 * where the last one ended, and also follows the keys that it has begun to send. Searches from the start of the table
 * are limited to a tenth of the relay's time.
 */
final class RowClaimer {
    /** A row can commit a while after its {@code due_at}. */
    private static final long OVERLAP_MILLIS = 1000;

    /** The first row of its sequence, or any cancellation, since that has to wake the rows before it. */
    private static final String IS_SENDABLE = "(o.cancels = 1 or not exists (" + OutboxTable.ROW_BEFORE + "))";

    private final Database database;
    private final RegisteredApplication application;
    private final Lease lease;
    private long fromMillis;
    private List<Long> successorIds = List.of();
    private Deadline nextFromStart = Deadline.in(Duration.ZERO);

    private record Candidate(long id, long sizeBytes, boolean mayLead, long dueAtMillis) {}

    RowClaimer(Database database, RegisteredApplication application, Lease lease) {
        this.application = application;
        this.database = database;
        this.lease = lease;
    }

    /** Leases due rows that are first in their sequence, and as many of the rows behind them as fit into a batch. */
    List<OutboxRow> next() throws SQLException {
        var candidates = new ArrayList<Candidate>();
        if (!successorIds.isEmpty()) {
            candidates.addAll(candidates("o", "#outbox o", "o.id in " + list(successorIds) + " and " + IS_SENDABLE));
        }
        var found = search();
        candidates.addAll(found);
        candidates.addAll(followers(candidates));
        var ids = new LinkedHashSet<Long>();
        long bytes = 0;
        for (var candidate : candidates) {
            if (bytes < Lease.BATCH_BYTES && ids.size() < Lease.BATCH_ROWS && ids.add(candidate.id())) {
                bytes += candidate.sizeBytes();
            }
        }
        found.stream().filter(it -> !ids.contains(it.id())).findFirst().ifPresent(it -> fromMillis = it.dueAtMillis());
        var rows =
                ids.isEmpty() ? List.<OutboxRow>of() : database.inTransaction(connection -> leaseRows(connection, ids));
        successorIds = successors(rows);
        return rows;
    }

    private List<Candidate> search() throws SQLException {
        long start = System.nanoTime();
        boolean fromStart = nextFromStart.hasPassed();
        long nowMillis = database.query("select :now", row -> row.getLong(1)).get(0);
        var found = candidates(
                "o",
                "#outbox o",
                "o.due_at >= %s and %s order by o.due_at".formatted(fromStart ? 0 : fromMillis, IS_SENDABLE));
        fromMillis = found.size() == Lease.BATCH_ROWS
                ? found.get(found.size() - 1).dueAtMillis()
                : nowMillis - OVERLAP_MILLIS;
        if (fromStart) {
            nextFromStart = Deadline.in(Duration.ofNanos(9 * (System.nanoTime() - start)));
        }
        return found;
    }

    private List<Candidate> followers(List<Candidate> firsts) throws SQLException {
        var leaders = firsts.stream()
                .filter(Candidate::mayLead)
                .map(Candidate::id)
                .distinct()
                .toList();
        int room = Lease.BATCH_ROWS - firsts.size();
        if (leaders.isEmpty() || room < leaders.size()) {
            return List.of();
        }
        return candidates("f", "#outbox o join #outbox f on f.key_hash = o.key_hash", """
                o.id in %s and f.key_sequence > o.key_sequence and f.key_sequence <= o.key_sequence + %s \
                order by f.key_sequence""".formatted(
                        list(leaders), Math.min(room / leaders.size(), 100)));
    }

    private List<Long> successors(List<OutboxRow> rows) throws SQLException {
        var sequenced =
                OutboxRow.ids(rows.stream().filter(row -> row.keyHash() != null).toList());
        return sequenced.isEmpty() ? List.of() : database.query("""
                select n.id from #outbox o join #outbox n on n.key_hash = o.key_hash \
                and n.key_sequence = o.key_sequence + 1 where o.id in %s""".formatted(list(sequenced)), row -> row.getLong(1));
    }

    private List<Candidate> candidates(String alias, String tables, String condition) throws SQLException {
        return database.query(
                """
                select %1$s.id, octet_length(%1$s.payload) + octet_length(%1$s.attributes), %1$s.key_hash, \
                %1$s.attempts, %1$s.due_at from %2$s where %1$s.due_at <= :now and %5$s and %3$s limit %4$s""".formatted(alias, tables, condition, Lease.BATCH_ROWS, application.maySend(alias)),
                row -> new Candidate(
                        row.getLong(1),
                        row.getLong(2),
                        row.getObject(3) != null && row.getInt(4) == 0,
                        row.getLong(5)));
    }

    private List<OutboxRow> leaseRows(Connection connection, Set<Long> ids) throws SQLException {
        var rows = database.query(
                connection,
                """
                select id, message_id, topic, attributes, payload, key_hash, attempts from #outbox \
                where id in %s and due_at <= :now order by id for update skip locked""".formatted(list(ids)),
                row -> new OutboxRow(
                        row.getLong("id"),
                        EnvelopeColumns.read(row),
                        row.getObject("key_hash", Long.class),
                        row.getInt("attempts")));
        if (!rows.isEmpty()) {
            database.update(
                    connection,
                    "update #outbox set lease_owner = %s, due_at = :now + %s where id in %s"
                            .formatted(lease.owner(), lease.length().toMillis(), list(OutboxRow.ids(rows))));
        }
        return rows;
    }
}
