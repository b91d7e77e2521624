package dev.waypost.bus.internal.store;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Deletes old rows in small transactions. It never waits for a lock, so it cannot deadlock with the application. */
final class ExpiredRowCleaner {
    private static final int BATCH_ROWS = 1000;
    private static final Duration UNSENT_RETENTION = Duration.ofDays(30);
    private static final Duration IDLE_KEY_RETENTION = Duration.ofMinutes(1);

    private final Database database;
    private final List<Sweep> sweeps;
    private final BackgroundLoop loop = new BackgroundLoop("cleaner", this::step);

    private record Sweep(String table, String key, String condition) {}

    ExpiredRowCleaner(Database database, Duration historyRetention) {
        this.database = database;
        this.sweeps = List.of(
                new Sweep(
                        "#failed", "id", "dead_queue is null and recorded_at < :now - " + UNSENT_RETENTION.toMillis()),
                new Sweep(
                        "#history",
                        "id",
                        "kind in ('sent', 'handled') and recorded_at < :now - " + historyRetention.toMillis()),
                new Sweep("#inbox", "marker", "expires_at < :now"),
                new Sweep("#guards", "branch", "expires_at < :now"),
                // A key's sequence may start again at 1 once none of its rows is left.
                new Sweep(
                        "#keys",
                        "key_hash",
                        "used_at < :now - " + IDLE_KEY_RETENTION.toMillis()
                                + " and not exists (select 1 from #outbox o where o.key_hash = #keys.key_hash)"));
    }

    void start() {
        loop.start();
    }

    void stop(Deadline deadline) {
        loop.stop(deadline);
    }

    private Duration step() throws SQLException {
        boolean more = false;
        for (var sweep : sweeps) {
            more |= database.inTransaction(connection -> deleteBatch(connection, sweep)) == BATCH_ROWS;
        }
        return more ? Duration.ofMillis(10) : Duration.ofSeconds(30);
    }

    private int deleteBatch(Connection connection, Sweep sweep) throws SQLException {
        Object[] keys = database.query(
                        connection,
                        "select %s from %s where %s limit %s for update skip locked"
                                .formatted(sweep.key(), sweep.table(), sweep.condition(), BATCH_ROWS),
                        row -> row.getObject(1))
                .toArray();
        if (keys.length > 0) {
            // The delete repeats the condition, since the select may have evaluated it before it locked the rows.
            String delete =
                    database.dialect().deleteRows(sweep.table(), sweep.key(), Collections.nCopies(keys.length, "?"));
            database.update(connection, delete + " and " + sweep.condition(), keys);
        }
        return keys.length;
    }
}
