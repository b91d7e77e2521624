package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.store.history.HistoryLevel;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One database's outbox in this instance. It inserts rows, and owns the fast path and the relay that send them. */
public final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final Duration IN_FLIGHT_TIMEOUT = Duration.ofSeconds(3);

    private final OutboxWriter writer;
    private final OutboxTable table;
    private final Transport transport;
    private final Lease lease;
    private final Relay relay;
    private final FastPath fastPath;

    public Outbox(
            Database database,
            RegisteredApplication application,
            HistoryLevel history,
            MultiBrokerTransport transport,
            Duration lease,
            Duration pollInterval,
            Duration unroutedWait,
            SendListener listener) {
        this.writer = new OutboxWriter(database, application);
        this.table = new OutboxTable(database, history);
        this.transport = transport;
        this.lease = Lease.forNewOwner(lease);
        this.relay = new Relay(
                "relay", database, application, table, transport, lease, pollInterval, unroutedWait, listener);
        this.fastPath = new FastPath(
                new OutboxSender(table, new KeyedTopicResolver(database, transport), transport, this.lease, listener),
                relay::pollSoon);
    }

    public void start() {
        fastPath.start();
        relay.start();
    }

    /** Writes rows in a transaction that is about to commit, and returns what to run once it has. */
    public Runnable write(Connection connection, List<OutboxRow> rows) throws SQLException {
        if (!fastPath.hasRoom() || !transport.status().connected()) {
            writer.insert(connection, rows, null);
            return relay::pollSoon;
        }
        var sendBy = lease.sendBy();
        writer.insert(connection, rows, lease);
        return () -> fastPath.add(rows, sendBy);
    }

    /** Writes a row in a transaction whose commit the bus will not see, so the relay has to find the row. */
    public void writeForRelay(Connection connection, OutboxRow row) throws SQLException {
        writer.insert(connection, List.of(row), null);
        relay.pollSoon();
    }

    /** Ends the row's pause. Returns whether the row exists. */
    public boolean retry(long id) throws SQLException {
        boolean there = table.wakeRow(id);
        relay.pollSoon();
        return there;
    }

    /** Deletes the row, after waiting a moment if it is in flight. Returns whether the row existed. */
    public boolean discard(long id) throws SQLException {
        var deadline = Deadline.in(IN_FLIGHT_TIMEOUT);
        do {
            var discarded = table.discard(id);
            if (discarded.isPresent()) {
                relay.pollSoon();
                return discarded.get();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        } while (!deadline.hasPassed());
        throw new SQLException("It is being sent");
    }

    public void retryAll() {
        relay.retryAll();
    }

    public void stop(Deadline deadline) {
        try {
            fastPath.stop(deadline);
        } catch (SQLException e) {
            LOG.warn("Some rows stay in the outbox until their lease ends", e);
        }
        relay.stop(deadline);
    }
}
