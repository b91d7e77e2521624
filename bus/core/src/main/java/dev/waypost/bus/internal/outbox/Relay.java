package dev.waypost.bus.internal.outbox;

import dev.waypost.bus.internal.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.thread.Loop;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.internal.zone.BrokerGroups;
import dev.waypost.bus.internal.zone.Placements;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Polls the outbox, on a thread of its own, for rows that nobody is sending: those left by a crashed instance or an
 * outage, and those whose pause has ended.
 */
public final class Relay {
    private static final Duration EAGER = Duration.ofMillis(2);

    private final OutboxTable table;
    private final Transport transport;
    private final Lease lease;
    private final Claims claims;
    private final Courier courier;
    private final Duration pollInterval;
    private final Loop loop;
    private final Loop unrouted;
    private final AtomicBoolean nudged = new AtomicBoolean();
    private final AtomicBoolean subscribersChanged = new AtomicBoolean();
    private Duration rest = EAGER;
    private Deadline nextSearch = Deadline.in(Duration.ZERO);

    public Relay(
            String name,
            Database database,
            Application application,
            OutboxTable table,
            BrokerGroups transport,
            Duration lease,
            Duration pollInterval,
            Duration unroutedWait,
            SendListener listener) {
        this.table = table;
        this.transport = transport;
        this.lease = Lease.forNewOwner(lease);
        this.claims = new Claims(database, application, this.lease);
        this.courier = new Courier(table, new Placements(database, transport), transport, this.lease, listener);
        this.pollInterval = pollInterval;
        this.loop = new Loop(name, this::step);
        this.unrouted = new Loop(
                name + "-unrouted",
                new UnroutedRows(database, application, table, transport, unroutedWait, pollInterval)::step);
        transport.onChange(this::retryAll);
    }

    public void start() {
        loop.start();
        unrouted.start();
    }

    /** Rows are about to be ready, so the relay polls now, and then at growing intervals. */
    void nudge() {
        if (!nudged.getAndSet(true)) {
            loop.wake();
        }
    }

    /** Polls now, and also ends the pause of every row that has a failed attempt. */
    void retryAll() {
        subscribersChanged.set(true);
        loop.wake();
    }

    private Duration step() throws SQLException {
        if (!nextSearch.hasPassed()) {
            return nextSearch.left().plusMillis(1);
        }
        if (nudged.getAndSet(false)) {
            rest = EAGER;
        }
        courier.flush();
        if (!transport.connect().connected()) {
            return pollInterval;
        }
        if (subscribersChanged.getAndSet(false)) {
            table.wakeAllTried();
        }
        long start = System.nanoTime();
        var sendBy = lease.sendBy();
        var rows = claims.next();
        if (rows.isEmpty()) {
            // However often the relay is woken, polls that find nothing take at most a third of its time.
            nextSearch = Deadline.in(Duration.ofNanos(2 * (System.nanoTime() - start)));
            rest = Collections.min(List.of(rest.multipliedBy(3).dividedBy(2), pollInterval));
            return rest;
        }
        courier.deliver(rows, sendBy);
        courier.flush();
        rest = EAGER;
        return Duration.ZERO;
    }

    public void stop(Deadline deadline) {
        loop.stop(deadline);
        unrouted.stop(deadline);
    }
}
