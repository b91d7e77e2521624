package dev.waypost.bus.internal.store.tcc;

import dev.waypost.bus.internal.store.outbox.Outbox;
import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.EnvelopeColumns;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the branches that are due, whichever instance began them, on a thread of its own. It deletes the rows of
 * committed branches, and sends the cancel of the others.
 */
public final class BranchCanceller {
    private static final Logger LOG = LoggerFactory.getLogger(BranchCanceller.class);
    private static final int BATCH_ROWS = 500;
    private static final int MAX_TO_CANCEL = 10_000;
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);
    private static final int COMMIT_WAIT_SECONDS = 1;

    /** Far longer than the longest time-out, after which an initiator refuses its own commit. */
    private static final Duration MARKER_RETENTION = Duration.ofDays(7);

    /** A cancel inserts the marker and deletes the row together, so a marker beside a row comes from a commit. */
    private static final String COMMITTED = "exists (select 1 from #inbox i where i.marker = #branches.marker)";

    private final Database database;
    private final Outbox outbox;
    private final Duration pollInterval;
    private final Queue<BranchId> toCancel = new LinkedBlockingQueue<>(MAX_TO_CANCEL);
    private final BackgroundLoop loop = new BackgroundLoop("canceller", this::step);

    public BranchCanceller(Database database, Outbox outbox, Duration pollInterval) {
        this.database = database;
        this.outbox = outbox;
        this.pollInterval = pollInterval;
    }

    public void start() {
        loop.start();
    }

    public void stop(Deadline deadline) {
        loop.stop(deadline);
    }

    /**
     * Brings the branch's time-out forward to now, unless too many branches wait for that already. This is safe even if
     * a commit's outcome is unknown, since the marker decides.
     */
    public void cancelSoon(BranchId branch) {
        if (toCancel.offer(branch)) {
            loop.wake();
        }
    }

    private Duration step() throws SQLException {
        for (int i = 0; i < BATCH_ROWS && !toCancel.isEmpty(); i++) {
            // Removed only afterwards, so that a database failure does not leave the branch waiting for its time-out.
            makeDue(toCancel.element().decisionMarker(), Duration.ZERO);
            toCancel.remove();
        }
        var due = database.query(
                "select marker from #branches where due_at <= :now order by due_at limit " + BATCH_ROWS,
                row -> row.getString(1));
        if (due.isEmpty()) {
            return toCancel.isEmpty() ? pollInterval : Duration.ZERO;
        }
        var committed = database.inTransaction(this::deleteCommitted);
        for (String marker : due) {
            if (!committed.contains(marker)) {
                cancelOrPostpone(marker);
            }
        }
        return due.size() == BATCH_ROWS || !toCancel.isEmpty() ? Duration.ofMillis(10) : pollInterval;
    }

    private List<String> deleteCommitted(Connection connection) throws SQLException {
        var markers = database.query(
                connection,
                "select marker from #branches where due_at <= :now and %s order by due_at limit %s for update skip locked"
                        .formatted(COMMITTED, BATCH_ROWS),
                row -> row.getString(1));
        if (!markers.isEmpty()) {
            delete(connection, "#branches", markers);
            delete(connection, "#inbox", markers);
        }
        return markers;
    }

    /** An initiator that hangs in the middle of its commit must not hold up the other branches. */
    private void cancelOrPostpone(String marker) throws SQLException {
        try {
            database.inTransaction(connection -> cancel(connection, marker));
        } catch (SQLException e) {
            LOG.info(
                    "A branch that is due cannot be cancelled now, perhaps since it is being committed: {}",
                    e.toString());
            makeDue(marker, RETRY_INTERVAL);
        }
    }

    private boolean cancel(Connection connection, String marker) throws SQLException {
        OutboxRow cancel;
        try (var select = connection.prepareStatement(database.sql(
                "select * from #branches where marker = ? and not " + COMMITTED + " for update skip locked"))) {
            select.setString(1, marker);
            try (var row = select.executeQuery()) {
                if (!row.next()) {
                    return false;
                }
                cancel = OutboxRow.of(EnvelopeColumns.read(row));
            }
        }
        try (var claim = connection.prepareStatement(
                database.sql("insert into #inbox (marker, expires_at) values (?, :now + ?)"))) {
            claim.setQueryTimeout(COMMIT_WAIT_SECONDS);
            claim.setString(1, marker);
            claim.setLong(2, MARKER_RETENTION.toMillis());
            claim.executeUpdate();
        }
        delete(connection, "#branches", List.of(marker));
        outbox.writeForRelay(connection, cancel);
        return true;
    }

    private void makeDue(String marker, Duration in) throws SQLException {
        database.inTransaction(connection -> database.update(
                connection, "update #branches set due_at = :now + ? where marker = ?", in.toMillis(), marker));
    }

    private void delete(Connection connection, String table, List<String> markers) throws SQLException {
        String delete = database.dialect().deleteRows(table, "marker", Collections.nCopies(markers.size(), "?"));
        database.update(connection, delete, markers.toArray());
    }
}
