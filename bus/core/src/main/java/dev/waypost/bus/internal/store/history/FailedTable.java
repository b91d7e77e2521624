package dev.waypost.bus.internal.store.history;

import static dev.waypost.bus.internal.store.sql.Database.list;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.transport.Envelope;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The failed messages: an index of the dead queues, and the messages that no subscriber came for. */
public final class FailedTable {
    private static final String HAS_MARKER = """
            (exists (select 1 from #inbox i where i.marker = #failed.marker and (#failed.topic_marker is null \
            or i.topic_marker = #failed.topic_marker)) \
            or exists (select 1 from #inbox i where i.marker = #failed.topic_marker))""";

    /** A failure is closed once another copy of its message has been handled, unless it holds a key. */
    static final String IS_OPEN = "(holds_key = 1 or (handled = 0 and not " + HAS_MARKER + "))";

    private static final String SELECT =
            "select id, message_id, topic, attributes, group_name, dead_queue, copies, application from #failed where ";
    private static final String OLDEST_FIRST = " order by recorded_at, key_sequence, id";
    private static final int BATCH_ROWS = 100;

    private final Database database;
    private final long application;
    private final HistoryLevel level;
    private final Duration payloadRetention;

    /** Orders the failures of one millisecond. */
    private final AtomicLong sequence = new AtomicLong();

    /** A letter in a dead queue, whose envelope names its {@link FailedMessage#QUEUE}. */
    public record Letter(
            Envelope envelope,
            String group,
            String deadQueue,
            @Nullable InboxMarker marker,
            boolean holdsKey,
            String error) {}

    public FailedTable(Database database, long application, HistoryLevel level, Duration payloadRetention) {
        this.database = database;
        this.application = application;
        this.level = level;
        this.payloadRetention = payloadRetention;
    }

    public void add(Letter letter) throws SQLException {
        database.inTransaction(connection -> add(connection, letter));
    }

    public long add(Connection connection, Letter letter) throws SQLException {
        return add(connection, letter, level.recorded(letter.envelope()));
    }

    /** Another copy of a listed message only raises the count in its row. */
    private long add(Connection connection, Letter letter, Envelope recorded) throws SQLException {
        long id = FailedMessage.idOf(letter.envelope(), letter.deadQueue());
        String error = EnvelopeColumns.text(letter.error());
        int holdsKey = letter.holdsKey() ? 1 : 0;
        if (database.update(connection, """
                        update #failed set copies = copies + 1, holds_key = greatest(holds_key, ?), handled = 0, \
                        last_error = ?, recorded_at = :now where id = ?""", holdsKey, error, id) > 0) {
            return id;
        }
        try (var statement = connection.prepareStatement(database.sql("""
                insert into #failed (message_id, topic, attributes, payload, id, payload_bytes, group_name, dead_queue, \
                broker_group, marker, topic_marker, holds_key, last_error, key_sequence, application, recorded_at) \
                values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, :now)"""))) {
            var marker = letter.marker();
            EnvelopeColumns.bind(statement, 1, recorded);
            statement.setLong(5, id);
            statement.setInt(6, letter.envelope().body().length);
            statement.setString(7, letter.group());
            statement.setString(8, letter.deadQueue());
            statement.setString(9, FailedMessage.brokerGroupOf(recorded));
            statement.setString(10, marker == null ? null : marker.row());
            statement.setString(11, marker == null ? null : marker.topic());
            statement.setInt(12, holdsKey);
            statement.setString(13, error);
            statement.setLong(14, sequence.incrementAndGet());
            statement.setLong(15, application);
            statement.executeUpdate();
        }
        return id;
    }

    /** Oldest first. */
    public List<FailedMessage> find(Collection<Long> ids) throws SQLException {
        return ids.isEmpty()
                ? List.of()
                : database.query(SELECT + "id in " + list(ids) + OLDEST_FIRST, FailedTable::read);
    }

    private static FailedMessage read(ResultSet row) throws SQLException {
        return new FailedMessage(
                row.getLong("id"),
                EnvelopeColumns.readHeaders(row),
                row.getString("group_name"),
                row.getString("dead_queue"),
                row.getInt("copies"),
                row.getObject("application", Long.class));
    }

    /** Locks these rows until the transaction ends, and returns the ids of those that still exist. */
    public Set<Long> lock(Connection connection, Collection<Long> ids) throws SQLException {
        return Set.copyOf(database.query(
                connection,
                "select id from #failed where id in " + list(ids) + " order by id for update",
                row -> row.getLong(1)));
    }

    /** Runs the work in a transaction, during which no other instance reads that dead queue. */
    public <T> T withDeadQueueLocked(String deadQueue, Database.Work<T> work) throws SQLException {
        return database.inTransaction(connection -> {
            for (String statement : database.dialect().advanceKey(database.sql("#keys"))) {
                database.update(connection, statement, Digest.number("dead queue", deadQueue));
            }
            return work.run(connection);
        });
    }

    /** The whole message, if its payload was recorded. */
    public Optional<Envelope> message(Connection connection, long id) throws SQLException {
        return database
                .query(
                        connection,
                        "select message_id, topic, attributes, payload from #failed"
                                + " where octet_length(payload) = payload_bytes and id = " + id,
                        EnvelopeColumns::read)
                .stream()
                .findFirst();
    }

    /** Gives an uncommitted outbox row the application of the failed message that it retries. */
    public void copyApplicationToOutbox(Connection connection, long id, long outboxId) throws SQLException {
        database.update(
                connection,
                "update #outbox set application = (select application from #failed where id = %s) where id = %s"
                        .formatted(id, outboxId));
    }

    public void remove(Connection connection, long id) throws SQLException {
        database.update(connection, "delete from #failed where id = " + id);
    }

    /** How many letters the dead queue has, according to this table. */
    public long letterCount(String deadQueue, String brokerGroup) throws SQLException {
        return database.query(
                        "select sum(copies) from #failed where dead_queue = ? and broker_group = ?",
                        row -> row.getLong(1),
                        deadQueue,
                        brokerGroup)
                .get(0);
    }

    /** For each listed message of a dead queue, by id, how many copies of it the queue has. */
    public Map<Long, Integer> copies(Connection connection, String deadQueue, String brokerGroup) throws SQLException {
        return database
                .query(
                        connection,
                        "select id, copies from #failed where dead_queue = ? and broker_group = ?",
                        row -> Map.entry(row.getLong(1), row.getInt(2)),
                        deadQueue,
                        brokerGroup)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Zero copies deletes the row. */
    public void setCopies(Connection connection, long id, int copies) throws SQLException {
        if (copies == 0) {
            remove(connection, id);
        } else {
            database.update(connection, "update #failed set copies = " + copies + " where id = " + id);
        }
    }

    /** Flags the failures that were handled after all, before their inbox markers expire, and drops old payloads. */
    public void expire() throws SQLException {
        updateSome("handled = 1", "handled = 0 and " + HAS_MARKER);
        updateSome(
                "payload = substring(payload from 1 for 0)",
                "dead_queue is not null and octet_length(payload) > 0 and recorded_at < :now - "
                        + payloadRetention.toMillis());
    }

    private void updateSome(String assignment, String condition) throws SQLException {
        var ids = database.query("select id from #failed where " + condition + " limit 1000", row -> row.getLong(1));
        for (long id : ids) {
            database.withConnection(connection ->
                    database.update(connection, "update #failed set " + assignment + " where id = " + id));
        }
    }

    /** Takes over the failures that version 1 of the tables keeps in the history, with their payloads. */
    public void migrate() throws SQLException {
        int moved;
        do {
            moved = database.inTransaction(this::migrateSome);
        } while (moved == BATCH_ROWS);
    }

    private int migrateSome(Connection connection) throws SQLException {
        var ids = database.query(
                connection,
                "select id from #history where kind = 'failed' order by recorded_at, id limit " + BATCH_ROWS
                        + " for update skip locked",
                row -> row.getLong(1));
        for (long id : ids) {
            var former = database.query(
                            connection, "select * from #history where id = " + id, FailedTable::readVersion1)
                    .get(0);
            long added = add(connection, former, former.envelope());
            database.update(connection, """
                    update #failed set application = null, \
                    recorded_at = (select recorded_at from #history where id = %s) where id = %s""".formatted(id, added));
            database.update(connection, "delete from #history where id = " + id);
        }
        return ids.size();
    }

    private static Letter readVersion1(ResultSet row) throws SQLException {
        var envelope = EnvelopeColumns.read(row);
        String marker = row.getString("marker");
        return new Letter(
                envelope,
                row.getString("group_name"),
                envelope.headers().getOrDefault(":dead-queue", ""),
                marker == null ? null : new InboxMarker(marker, null),
                false,
                row.getString("last_error"));
    }
}
