package dev.waypost.bus.internal.outbox;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.thread.Loop;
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
    private static final Duration BETWEEN_BATCHES = Duration.ofMillis(4);

    /** Above this many rows in each pause, the pause grows with the rate, up to three times its length. */
    private static final int BUSY_ROWS = 4;

    private static final int LONGEST_PAUSE_FACTOR = 3;

    /** Under load, deleting finished rows less often than sending them saves most of the statements. */
    private static final Duration BETWEEN_FLUSHES = Duration.ofMillis(20);

    /** Nothing waits for a row without a key to be deleted. */
    private static final Duration BETWEEN_UNKEYED_FLUSHES = Duration.ofMillis(100);

    private final Courier courier;
    private final Runnable leftForRelay;
    private final Loop loop = new Loop("outbox", this::step);
    private final Queue<Committed> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private volatile boolean running;
    private Deadline nextBatch = Deadline.in(Duration.ZERO);
    private long lastBatchNanos = System.nanoTime();
    private Deadline nextKeyedFlush = Deadline.in(Duration.ZERO);
    private Deadline nextUnkeyedFlush = Deadline.in(Duration.ZERO);

    private record Committed(Row row, Deadline sendBy) {}

    FastPath(Courier courier, Runnable leftForRelay) {
        this.courier = courier;
        this.leftForRelay = leftForRelay;
    }

    void start() {
        running = true;
        loop.start();
    }

    boolean hasRoom() {
        return running && queuedBytes.get() < MAX_QUEUED_BYTES;
    }

    void add(List<Row> rows, Deadline sendBy) {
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
        if (courier.hasFinishedRows() && nextFlush().hasPassed()) {
            courier.flush();
            nextKeyedFlush = Deadline.in(BETWEEN_FLUSHES);
            nextUnkeyedFlush = Deadline.in(BETWEEN_UNKEYED_FLUSHES);
        }
        if (!queue.isEmpty()) {
            return Duration.ZERO;
        }
        return courier.hasFinishedRows() ? nextFlush().left().plusMillis(1) : Duration.ofMinutes(1);
    }

    private Deadline nextFlush() {
        return courier.mayHoldUpOthers() ? nextKeyedFlush : nextUnkeyedFlush;
    }

    private void sendBatch() throws SQLException {
        var rows = new ArrayList<Row>();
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
        if (!courier.deliver(rows, sendBy)) {
            courier.flush();
            leftForRelay.run();
        }
    }

    /** A full batch means that rows are queuing up, which a longer pause would only add to. */
    private Duration pauseAfter(int rows) {
        long now = System.nanoTime();
        long shortest = BETWEEN_BATCHES.toNanos();
        double rowsInPause = (double) rows * shortest / Math.max(shortest, now - lastBatchNanos);
        lastBatchNanos = now;
        double factor = Math.max(1, Math.min(rowsInPause / BUSY_ROWS, LONGEST_PAUSE_FACTOR));
        return rows == Lease.BATCH_ROWS ? BETWEEN_BATCHES : Duration.ofNanos((long) (factor * shortest));
    }

    /** Sends or releases the queued rows. A relay takes any that remain once their lease ends. */
    void stop(Deadline deadline) throws SQLException {
        running = false;
        if (loop.stop(deadline)) {
            while (!queue.isEmpty() && !deadline.hasPassed()) {
                sendBatch();
            }
            courier.flush();
        }
    }
}
