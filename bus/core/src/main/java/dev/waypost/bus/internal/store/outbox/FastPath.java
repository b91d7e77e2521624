package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends rows from memory straight after their commit, on a thread of its own. The rows were inserted with its lease, so
 * it need not claim them.
 */
final class FastPath {
    private static final long MAX_QUEUED_BYTES = 32 << 20;

    /**
     * A message after an idle time goes at once. Under load the pause forms batches; each costs a query and an fsync.
     */
    private static final Duration BATCH_INTERVAL = Duration.ofMillis(4);

    /** Above this many rows in each pause, the pause grows with the rate, up to three times its length. */
    private static final int BUSY_ROWS = 4;

    private static final int LONGEST_PAUSE_FACTOR = 3;

    /** Under load, deleting finished rows less often than sending them saves most of the statements. */
    private static final Duration FLUSH_INTERVAL = Duration.ofMillis(20);

    /** Nothing waits for a row without a key to be deleted. */
    private static final Duration UNKEYED_FLUSH_INTERVAL = Duration.ofMillis(100);

    private final OutboxSender sender;
    private final Runnable wakeRelay;
    private final BackgroundLoop loop = new BackgroundLoop("outbox", this::step);
    private final Queue<Committed> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private volatile boolean running;
    private Deadline nextBatch = Deadline.in(Duration.ZERO);
    private long lastBatchNanos = System.nanoTime();
    private Deadline nextKeyedFlush = Deadline.in(Duration.ZERO);
    private Deadline nextUnkeyedFlush = Deadline.in(Duration.ZERO);

    private record Committed(OutboxRow row, Deadline sendBy) {}

    FastPath(OutboxSender sender, Runnable wakeRelay) {
        this.sender = sender;
        this.wakeRelay = wakeRelay;
    }

    void start() {
        running = true;
        loop.start();
    }

    boolean hasRoom() {
        return running && queuedBytes.get() < MAX_QUEUED_BYTES;
    }

    void add(List<OutboxRow> rows, Deadline sendBy) {
        for (var row : rows) {
            queuedBytes.addAndGet(row.sizeBytes());
            queue.add(new Committed(row, sendBy));
        }
        loop.wake();
    }

    private Duration step() throws SQLException {
        if (!queue.isEmpty()) {
            LockSupport.parkNanos(nextBatch.left().toNanos());
            sendBatch();
        }
        if (sender.hasFinishedRows() && nextFlush().hasPassed()) {
            sender.flush();
            nextKeyedFlush = Deadline.in(FLUSH_INTERVAL);
            nextUnkeyedFlush = Deadline.in(UNKEYED_FLUSH_INTERVAL);
        }
        if (!queue.isEmpty()) {
            return Duration.ZERO;
        }
        return sender.hasFinishedRows() ? nextFlush().left().plusMillis(1) : Duration.ofMinutes(1);
    }

    private Deadline nextFlush() {
        return sender.mayBlockOtherSenders() ? nextKeyedFlush : nextUnkeyedFlush;
    }

    private void sendBatch() throws SQLException {
        var rows = new ArrayList<OutboxRow>();
        var first = queue.peek();
        if (first == null) {
            return;
        }
        var sendBy = first.sendBy();
        long bytes = 0;
        for (var next = queue.poll(); next != null; next = queue.poll()) {
            rows.add(next.row());
            bytes += next.row().sizeBytes();
            sendBy = sendBy.orEarlier(next.sendBy());
            if (rows.size() == Lease.BATCH_ROWS || bytes >= Lease.BATCH_BYTES) {
                break;
            }
        }
        queuedBytes.addAndGet(-bytes);
        nextBatch = Deadline.in(pauseAfter(rows.size()));
        if (!sender.deliver(rows, sendBy)) {
            sender.flush();
            wakeRelay.run();
        }
    }

    /** A full batch means that rows are queuing up, which a longer pause would only add to. */
    private Duration pauseAfter(int rows) {
        long now = System.nanoTime();
        long shortest = BATCH_INTERVAL.toNanos();
        double rowsInPause = (double) rows * shortest / Math.max(shortest, now - lastBatchNanos);
        lastBatchNanos = now;
        double factor = Math.max(1, Math.min(rowsInPause / BUSY_ROWS, LONGEST_PAUSE_FACTOR));
        return rows == Lease.BATCH_ROWS ? BATCH_INTERVAL : Duration.ofNanos((long) (factor * shortest));
    }

    /** Sends or releases the queued rows. A relay takes any that remain once their lease ends. */
    void stop(Deadline deadline) throws SQLException {
        running = false;
        if (loop.stop(deadline)) {
            while (!queue.isEmpty() && !deadline.hasPassed()) {
                sendBatch();
            }
            sender.flush();
        }
    }
}
