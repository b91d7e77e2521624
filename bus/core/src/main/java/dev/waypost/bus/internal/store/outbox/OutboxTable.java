package dev.waypost.bus.internal.store.outbox;

import static dev.waypost.bus.internal.store.sql.Database.list;

import dev.waypost.bus.internal.store.history.HistoryLevel;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The senders' statements on the outbox, which holds only unfinished rows. {@code due_at} is when a row may next be
 * claimed: the end of its lease, or of its pause. Rows with the same {@code key_hash} form a <em>sequence</em>, which
 * is sent in the order of {@code key_sequence}.
 */
public final class OutboxTable {
    static final String ROW_BEFORE =
            "select p.id from #outbox p where p.key_hash = o.key_hash and p.key_sequence = o.key_sequence - 1";

    private final Database database;
    private final HistoryLevel history;
    private final AtomicBoolean attemptFailed = new AtomicBoolean();

    /** How a row's lease is given up. With an error, it counts as a failed attempt. */
    record Release(Duration pause, @Nullable String error) {
        static final Release NOW = new Release(Duration.ZERO, null);
    }

    public OutboxTable(Database database, HistoryLevel history) {
        this.database = database;
        this.history = history;
    }

    /** For each of these rows that the lease still covers, the row before it in its sequence, if that is unfinished. */
    Map<Long, Optional<Long>> predecessors(List<OutboxRow> rows, Lease lease) throws SQLException {
        return database
                .query(
                        "select o.id, (" + ROW_BEFORE + ") from #outbox o where o.lease_owner = " + lease.owner()
                                + " and o.id in " + list(OutboxRow.ids(rows)),
                        row -> Map.entry(row.getLong(1), Optional.ofNullable(row.getObject(2, Long.class))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The ids of those rows that have a cancellation behind them. */
    Set<Long> cancelled(List<OutboxRow> rows) throws SQLException {
        return Set.copyOf(database.query("""
                select o.id from #outbox o where o.id in %s and exists (select 1 from #outbox c \
                where c.key_hash = o.key_hash and c.key_sequence > o.key_sequence and c.cancels = 1)""".formatted(list(OutboxRow.ids(rows))), row -> row.getLong(1)));
    }

    /** Deletes finished rows, and moves those that were sent to the history. */
    void finish(Collection<Long> finished, Collection<Long> sent) throws SQLException {
        database.inTransaction(connection -> {
            if (history != HistoryLevel.NONE && !sent.isEmpty()) {
                String payload = history == HistoryLevel.PAYLOADS ? "payload" : "substring(payload from 1 for 0)";
                database.update(connection, """
                        insert into #history (kind, message_id, topic, attributes, payload, payload_bytes, recorded_at) \
                        select 'sent', message_id, topic, attributes, %s, octet_length(payload), :now from #outbox \
                        where id in %s""".formatted(payload, list(sent)));
            }
            return delete(connection, finished);
        });
    }

    int delete(Connection connection, Collection<Long> ids) throws SQLException {
        return database.update(
                connection,
                database.dialect()
                        .deleteRows(
                                "#outbox",
                                "id",
                                ids.stream().map(String::valueOf).toList()));
    }

    /**
     * Deletes a row, and renumbers its sequence: a gap would let the later rows overtake the earlier ones.
     *
     * @return whether the row existed; empty while it is in flight
     */
    Optional<Boolean> discard(long id) throws SQLException {
        record Place(boolean leased, long keyHash, long sequence) {}
        return database.inTransaction(connection -> {
            var found = database.query(
                    connection,
                    "select lease_owner, due_at - :now, key_hash, key_sequence from #outbox where id = " + id
                            + " for update",
                    row -> new Place(row.getObject(1) != null && row.getLong(2) > 0, row.getLong(3), row.getLong(4)));
            if (found.isEmpty() || found.get(0).leased()) {
                return found.isEmpty() ? Optional.of(false) : Optional.empty();
            }
            delete(connection, List.of(id));
            database.update(
                    connection,
                    "update #outbox set key_sequence = key_sequence + 1 where key_hash = %s and key_sequence < %s"
                            .formatted(found.get(0).keyHash(), found.get(0).sequence()));
            return Optional.of(true);
        });
    }

    void release(Map<Release, List<OutboxRow>> releases, Lease lease) throws SQLException {
        database.inTransaction(connection -> {
            for (var entry : releases.entrySet()) {
                String set = "update #outbox set lease_owner = null, due_at = :now + "
                        + entry.getKey().pause().toMillis();
                String where =
                        " where lease_owner = " + lease.owner() + " and id in " + list(OutboxRow.ids(entry.getValue()));
                String error = entry.getKey().error();
                if (error == null) {
                    database.update(connection, set + where);
                } else {
                    database.update(
                            connection,
                            set + ", attempts = attempts + 1, last_error = ?" + where,
                            EnvelopeColumns.text(error));
                }
            }
            return releases;
        });
        if (releases.keySet().stream().anyMatch(release -> release.error() != null)) {
            attemptFailed.set(true);
        }
    }

    /** The ids of the topic's rows that a sender holds a lease on. */
    public Set<Long> inFlight(String topic) throws SQLException {
        return database
                .query(
                        "select id, topic from #outbox where lease_owner is not null and due_at > :now",
                        row -> Map.entry(row.getLong(1), row.getString(2)))
                .stream()
                .filter(row -> row.getValue().equals(topic))
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Whether this instance has recorded a failed attempt since the last call. */
    boolean takeFailedAttempt() {
        return attemptFailed.getAndSet(false);
    }

    /** Ends the pause of the topic's rows that have a failed attempt. */
    public void wakeTopic(String topic) throws SQLException {
        wake("attempts > 0 and topic = ?", topic);
    }

    void wakeSequences(Collection<Long> keyHashes) throws SQLException {
        wake("cancels = 0 and key_hash in " + list(keyHashes));
    }

    void wakeAllTried() throws SQLException {
        wake("attempts > 0");
    }

    /** Returns whether the row exists. */
    boolean wakeRow(long id) throws SQLException {
        boolean there = !database.query("select id from #outbox where id = " + id, row -> row.getLong(1))
                .isEmpty();
        wake("id = " + id);
        return there;
    }

    /** Selects the ids first: in MySQL, an update that searches would wait for each row that is not committed yet. */
    private void wake(String condition, Object... parameters) throws SQLException {
        for (long after = 0; ; ) {
            var ids = database.query(
                    """
                    select id from #outbox where id > %s and lease_owner is null and due_at > :now and %s \
                    order by id limit %s""".formatted(after, condition, Lease.BATCH_ROWS), row -> row.getLong(1), parameters);
            if (ids.isEmpty()) {
                return;
            }
            database.inTransaction(connection -> database.update(
                    connection, "update #outbox set due_at = :now where lease_owner is null and id in " + list(ids)));
            after = ids.get(ids.size() - 1);
        }
    }
}
