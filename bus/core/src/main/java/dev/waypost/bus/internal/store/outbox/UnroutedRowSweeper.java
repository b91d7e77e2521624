package dev.waypost.bus.internal.store.outbox;

import static dev.waypost.bus.internal.store.sql.Database.list;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.Transport;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves outbox rows that have no subscriber to the failed messages, which are retried only by hand. A row moves when
 * the unrouted timeout has passed, or when a later row of its key has a subscriber. One thread owns it.
 *
 * <p>A row's <em>route</em> is its exchange, topic and tags. The broker is probed about routes without sending any
 * message, and only the first row of a sequence is ever moved. So the rows that stay are still sent in order.
 */
final class UnroutedRowSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(UnroutedRowSweeper.class);
    private static final String NO_SUBSCRIBER = SendOutcome.UNROUTED.reason();
    private static final String IS_FREE_HEAD = "o.lease_owner is null and not exists (" + OutboxTable.ROW_BEFORE + ")";
    private static final Duration IDLE_SCAN_INTERVAL = Duration.ofSeconds(10);
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PROBE_RESULT_TTL = Duration.ofMillis(200);

    /** A subscriber binds its topics one by one. Rows of its first topic must not push out those of its next. */
    private static final Duration BINDING_GRACE = Duration.ofMillis(400);

    private final Database database;
    private final RegisteredApplication application;
    private final OutboxTable table;
    private final Transport transport;
    private final Duration wait;
    private final Duration pollInterval;

    /** The routes that have a subscriber, with the time from which their rows may overtake. */
    private final Map<Long, Deadline> routed = new HashMap<>();

    private Deadline nextScan = Deadline.in(Duration.ZERO);

    private record WaitingRow(long id, Envelope envelope) {
        long route() {
            var headers = envelope.headers();
            return Digest.number(
                    headers.getOrDefault(Headers.EXCHANGE, ""),
                    envelope.topic(),
                    headers.getOrDefault(Headers.TAGS, ""));
        }
    }

    UnroutedRowSweeper(
            Database database,
            RegisteredApplication application,
            OutboxTable table,
            Transport transport,
            Duration wait,
            Duration pollInterval) {
        this.database = database;
        this.application = application;
        this.table = table;
        this.transport = transport;
        this.wait = wait;
        this.pollInterval = pollInterval;
    }

    /** Returns how long to pause. While it makes no progress, it works for at most a quarter of the time. */
    Duration step() throws SQLException {
        long start = System.nanoTime();
        boolean more = transport.status().connected() && hasTriedRows() && sweep();
        return more
                ? Duration.ZERO
                : Collections.max(List.of(pollInterval, Duration.ofNanos(3 * (System.nanoTime() - start))));
    }

    /** The query scans the table, dead rows included, so it is rare unless this instance has had a send fail. */
    private boolean hasTriedRows() throws SQLException {
        if (table.takeFailedAttempt()) {
            nextScan = Deadline.in(Duration.ZERO);
        }
        if (!nextScan.hasPassed()) {
            return false;
        }
        boolean found = !ids("attempts > 0", 1).isEmpty();
        if (!found) {
            nextScan = Deadline.in(IDLE_SCAN_INTERVAL);
        }
        return found;
    }

    private boolean sweep() throws SQLException {
        String unassigned = "route_hash is null and cancels = 0 and ";
        int assigned = assignRoutes(ids(unassigned + "last_error = ?", Lease.BATCH_ROWS, NO_SUBSCRIBER))
                + assignRoutes(ids(
                        unassigned + "key_hash in (select key_hash from #outbox where last_error = ?)",
                        Lease.BATCH_ROWS,
                        NO_SUBSCRIBER));

        String timeIsUp = "o.unrouted_at < :now - " + wait.toMillis();
        String expired = "No subscriber came for this message within " + wait;
        // Only a row that is in a pause has been tried lately.
        int moved = moveToFailed(timeIsUp + " and o.due_at > :now and o.last_error = '" + NO_SUBSCRIBER + "'", expired);

        var unrouted = probe();
        var overtaking = routed.entrySet().stream()
                .filter(it -> it.getValue().hasPassed())
                .map(Map.Entry::getKey)
                .toList();
        if (!unrouted.isEmpty()) {
            String hasNoRoute = "o.route_hash in " + list(unrouted) + " and ";
            moved += moveToFailed(hasNoRoute + timeIsUp, expired);
            if (!overtaking.isEmpty()) {
                moved += moveToFailed(
                        hasNoRoute
                                + "exists (select 1 from #outbox n where n.key_hash = o.key_hash and n.route_hash in "
                                + list(overtaking) + ")",
                        "It had no subscriber when a later message of its key had one");
            }
        }
        return assigned >= Lease.BATCH_ROWS || moved > 0;
    }

    private List<Long> ids(String condition, int limit, Object... parameters) throws SQLException {
        return database.query(
                "select id from #outbox o where " + application.maySend("o") + " and " + condition + " limit " + limit,
                row -> row.getLong(1),
                parameters);
    }

    private List<WaitingRow> read(Connection connection, List<Long> ids, String rest) throws SQLException {
        return database.query(
                connection,
                "select id, message_id, topic, attributes from #outbox where id in " + list(ids) + rest,
                row -> new WaitingRow(row.getLong("id"), EnvelopeColumns.readHeaders(row)));
    }

    /** Stores each row's route, and the time from which it counts as unrouted: for a delayed row, when it is due. */
    private int assignRoutes(List<Long> ids) throws SQLException {
        return ids.isEmpty()
                ? 0
                : database.inTransaction(connection -> {
                    var rows = read(connection, ids, " for update skip locked");
                    try (var statement = connection.prepareStatement(
                            database.sql("update #outbox set route_hash = ?, unrouted_at = :now + ? where id = ?"))) {
                        for (var row : rows) {
                            statement.setLong(1, row.route());
                            statement.setLong(2, row.envelope().delayLeft().toMillis());
                            statement.setLong(3, row.id());
                            statement.addBatch();
                        }
                        statement.executeBatch();
                    }
                    return rows.size();
                });
    }

    /** Probes the routes of rows that are in a sequence, and returns the routes without a subscriber. */
    private List<Long> probe() throws SQLException {
        var ids = database.query(
                "select min(id) from #outbox o where " + application.maySend("o")
                        + " and route_hash is not null and key_hash is not null group by route_hash"
                        + " order by max(unrouted_at) desc limit " + Lease.BATCH_ROWS,
                row -> row.getLong(1));
        if (ids.isEmpty()) {
            return List.of();
        }
        var samples = database.withConnection(connection -> read(connection, ids, ""));
        var answers = transport.probe(samples.stream().map(WaitingRow::envelope).toList(), Deadline.in(PROBE_TIMEOUT));
        var before = Map.copyOf(routed);
        var unrouted = new ArrayList<Long>();
        routed.clear();
        for (int i = 0; i < samples.size(); i++) {
            long route = samples.get(i).route();
            if (answers.get(i).isSent()) {
                routed.put(route, before.getOrDefault(route, Deadline.in(BINDING_GRACE)));
                if (!before.containsKey(route)) {
                    table.wakeTopic(samples.get(i).envelope().topic());
                }
            } else if (answers.get(i).kind() == SendOutcome.Kind.UNROUTED) {
                unrouted.add(route);
            }
        }
        return unrouted;
    }

    /** Moves the first row of each sequence while it meets the condition. Returns how many rows were moved. */
    private int moveToFailed(String condition, String reason) throws SQLException {
        int count = 0;
        var deadline = Deadline.in(PROBE_RESULT_TTL);
        for (int moved = 1; moved > 0 && !deadline.hasPassed(); count += moved) {
            var ids = ids(condition + " and " + IS_FREE_HEAD, Lease.BATCH_ROWS);
            moved = ids.isEmpty() ? 0 : database.inTransaction(connection -> move(connection, ids, reason));
        }
        return count;
    }

    private int move(Connection connection, List<Long> ids, String reason) throws SQLException {
        var rows = read(connection, ids, " and lease_owner is null for update skip locked");
        var kept = rows.stream()
                .filter(row -> !row.envelope().has(Headers.UNROUTED_ALLOWED))
                .toList();
        if (!kept.isEmpty()) {
            database.update(
                    connection,
                    """
                    insert into #failed (id, message_id, topic, attributes, payload, payload_bytes, key_sequence, \
                    application, last_error, recorded_at) select id, message_id, topic, attributes, payload, octet_length(payload), \
                    key_sequence, application, ?, :now from #outbox where id in %s""".formatted(list(kept.stream().map(WaitingRow::id).toList())),
                    reason);
            var first = kept.get(0).envelope();
            LOG.warn(
                    "{} message(s), such as {} on {}, are not sent, and are listed as failed: {}",
                    kept.size(),
                    first.id(),
                    first.topic(),
                    reason);
        }
        if (!rows.isEmpty()) {
            table.delete(connection, rows.stream().map(WaitingRow::id).toList());
        }
        return rows.size();
    }
}
