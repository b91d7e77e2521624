package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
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
    private static final Duration MIN_PAUSE = Duration.ofMillis(2);

    private final OutboxTable table;
    private final Transport transport;
    private final Lease lease;
    private final RowClaimer claimer;
    private final OutboxSender sender;
    private final Duration pollInterval;
    private final BackgroundLoop loop;
    private final BackgroundLoop unrouted;
    private final AtomicBoolean pollRequested = new AtomicBoolean();
    private final AtomicBoolean subscribersChanged = new AtomicBoolean();
    private Duration pause = MIN_PAUSE;
    private Deadline nextSearch = Deadline.in(Duration.ZERO);

    public Relay(
            String name,
            Database database,
            RegisteredApplication application,
            OutboxTable table,
            MultiBrokerTransport transport,
            Duration lease,
            Duration pollInterval,
            Duration unroutedWait,
            SendListener listener) {
        this.table = table;
        this.transport = transport;
        this.lease = Lease.forNewOwner(lease);
        this.claimer = new RowClaimer(database, application, this.lease);
        this.sender =
                new OutboxSender(table, new KeyedTopicResolver(database, transport), transport, this.lease, listener);
        this.pollInterval = pollInterval;
        this.loop = new BackgroundLoop(name, this::step);
        this.unrouted = new BackgroundLoop(
                name + "-unrouted",
                new UnroutedRowSweeper(database, application, table, transport, unroutedWait, pollInterval)::step);
        transport.onChange(this::retryAll);
    }

    public void start() {
        loop.start();
        unrouted.start();
    }

    /** Rows are about to be ready, so the relay polls now, and then at growing intervals. */
    void pollSoon() {
        if (!pollRequested.getAndSet(true)) {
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
        if (pollRequested.getAndSet(false)) {
            pause = MIN_PAUSE;
        }
        sender.flush();
        if (!transport.connect().connected()) {
            return pollInterval;
        }
        if (subscribersChanged.getAndSet(false)) {
            table.wakeAllTried();
        }
        long start = System.nanoTime();
        var sendBy = lease.sendBy();
        var rows = claimer.next();
        if (rows.isEmpty()) {
            // However often the relay is woken, polls that find nothing take at most a third of its time.
            nextSearch = Deadline.in(Duration.ofNanos(2 * (System.nanoTime() - start)));
            pause = Collections.min(List.of(pause.multipliedBy(3).dividedBy(2), pollInterval));
            return pause;
        }
        sender.deliver(rows, sendBy);
        sender.flush();
        pause = MIN_PAUSE;
        return Duration.ZERO;
    }

    public void stop(Deadline deadline) {
        loop.stop(deadline);
        unrouted.stop(deadline);
    }
}
