package dev.waypost.bus.internal.outbox;

import static dev.waypost.bus.internal.sql.Database.list;

import dev.waypost.bus.internal.sql.Columns;
import dev.waypost.bus.internal.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Digest;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.Outcome;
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
final class UnroutedRows {
    private static final Logger LOG = LoggerFactory.getLogger(UnroutedRows.class);
    private static final String NO_SUBSCRIBER = Outcome.UNROUTED.reason();
    private static final String IS_FREE_HEAD = "o.lease_owner is null and not exists (" + OutboxTable.ROW_BEFORE + ")";
    private static final Duration BETWEEN_IDLE_LOOKS = Duration.ofSeconds(10);
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration ANSWERS_FRESH_FOR = Duration.ofMillis(200);

    /** A subscriber binds its topics one by one. Rows of its first topic must not push out those of its next. */
    private static final Duration TO_BIND_THE_REST = Duration.ofMillis(400);

    private final Database database;
    private final Application application;
    private final OutboxTable table;
    private final Transport transport;
    private final Duration wait;
    private final Duration pollInterval;

    /** The routes that have a subscriber, with the time from which their rows may overtake. */
    private final Map<Long, Deadline> routed = new HashMap<>();

    private Deadline nextLook = Deadline.in(Duration.ZERO);

    private record Waiting(long id, Envelope envelope) {
        long route() {
            var headers = envelope.headers();
            return Digest.number(
                    headers.getOrDefault(Headers.EXCHANGE, ""),
                    envelope.topic(),
                    headers.getOrDefault(Headers.TAGS, ""));
        }
    }

    UnroutedRows(
            Database database,
            Application application,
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
        boolean more = transport.status().connected() && hasTriedRows() && work();
        return more
                ? Duration.ZERO
                : Collections.max(List.of(pollInterval, Duration.ofNanos(3 * (System.nanoTime() - start))));
    }

    /** The query scans the table, dead rows included, so it is rare unless this instance has had a send fail. */
    private boolean hasTriedRows() throws SQLException {
        if (table.takeFailedAttempt()) {
            nextLook = Deadline.in(Duration.ZERO);
        }
        if (!nextLook.hasPassed()) {
            return false;
        }
        boolean found = !ids("attempts > 0", 1).isEmpty();
        if (!found) {
            nextLook = Deadline.in(BETWEEN_IDLE_LOOKS);
        }
        return found;
    }

    private boolean work() throws SQLException {
        String unlabelled = "route_hash is null and cancels = 0 and ";
        int labelled = label(ids(unlabelled + "last_error = ?", Lease.BATCH_ROWS, NO_SUBSCRIBER))
                + label(ids(
                        unlabelled + "key_hash in (select key_hash from #outbox where last_error = ?)",
                        Lease.BATCH_ROWS,
                        NO_SUBSCRIBER));

        String timeIsUp = "o.unrouted_at < :now - " + wait.toMillis();
        String expired = "No subscriber came for this message within " + wait;
        // Only a row that is in a pause has been tried lately.
        int givenUp = giveUp(timeIsUp + " and o.due_at > :now and o.last_error = '" + NO_SUBSCRIBER + "'", expired);

        var unrouted = probe();
        var overtaking = routed.entrySet().stream()
                .filter(it -> it.getValue().hasPassed())
                .map(Map.Entry::getKey)
                .toList();
        if (!unrouted.isEmpty()) {
            String hasNoRoute = "o.route_hash in " + list(unrouted) + " and ";
            givenUp += giveUp(hasNoRoute + timeIsUp, expired);
            if (!overtaking.isEmpty()) {
                givenUp += giveUp(
                        hasNoRoute
                                + "exists (select 1 from #outbox n where n.key_hash = o.key_hash and n.route_hash in "
                                + list(overtaking) + ")",
                        "It had no subscriber when a later message of its key had one");
            }
        }
        return labelled >= Lease.BATCH_ROWS || givenUp > 0;
    }

    private List<Long> ids(String condition, int limit, Object... parameters) throws SQLException {
        return database.query(
                "select id from #outbox o where " + application.maySend("o") + " and " + condition + " limit " + limit,
                row -> row.getLong(1),
                parameters);
    }

    private List<Waiting> read(Connection connection, List<Long> ids, String rest) throws SQLException {
        return database.query(
                connection,
                "select id, message_id, topic, attributes from #outbox where id in " + list(ids) + rest,
                row -> new Waiting(row.getLong("id"), Columns.readHeaders(row)));
    }

    /** Stores each row's route, and the time from which it counts as unrouted: for a delayed row, when it is due. */
    private int label(List<Long> ids) throws SQLException {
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
        var answers = transport.probe(samples.stream().map(Waiting::envelope).toList(), Deadline.in(PATIENCE));
        var before = Map.copyOf(routed);
        var unrouted = new ArrayList<Long>();
        routed.clear();
        for (int i = 0; i < samples.size(); i++) {
            long route = samples.get(i).route();
            if (answers.get(i).isSent()) {
                routed.put(route, before.getOrDefault(route, Deadline.in(TO_BIND_THE_REST)));
                if (!before.containsKey(route)) {
                    table.wakeTopic(samples.get(i).envelope().topic());
                }
            } else if (answers.get(i).kind() == Outcome.Kind.UNROUTED) {
                unrouted.add(route);
            }
        }
        return unrouted;
    }

    /** Moves the first row of each sequence while it meets the condition. Returns how many rows were moved. */
    private int giveUp(String condition, String reason) throws SQLException {
        int count = 0;
        var deadline = Deadline.in(ANSWERS_FRESH_FOR);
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
                    key_sequence, application, ?, :now from #outbox where id in %s""".formatted(list(kept.stream().map(Waiting::id).toList())),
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
            table.delete(connection, rows.stream().map(Waiting::id).toList());
        }
        return rows.size();
    }
}
