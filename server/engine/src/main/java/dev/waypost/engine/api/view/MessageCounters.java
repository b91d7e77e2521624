package dev.waypost.engine.api.view;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The message counters of one queue, exchange or virtual host. They take almost no memory until the first message. */
public final class MessageCounters {
    private static final int WAIT_SUM = Counter.values().length;
    private static final int FIRST_BUCKET = WAIT_SUM + 1;
    private static final long[] NO_CELLS = new long[0];

    private final @Nullable MessageCounters parent;
    private final WaitTimeBuckets buckets;
    private long[] cells = NO_CELLS;
    /** Copy on write, so that an idle queue and all its samples share one array. */
    private boolean cellsAreShared = true;

    MessageCounters(@Nullable MessageCounters parent, WaitTimeBuckets buckets) {
        this.parent = parent;
        this.buckets = buckets;
    }

    public void increment(Counter counter) {
        add(cellOf(counter), 1);
        if (parent != null) {
            parent.increment(counter);
        }
    }

    /** Records how long a message was in its queue before its first delivery. */
    public void recordWait(long millis) {
        add(FIRST_BUCKET + buckets.bucketOf(millis), 1);
        add(WAIT_SUM, Math.max(0, millis));
        if (parent != null) {
            parent.recordWait(millis);
        }
    }

    /** A copy that no longer changes, for another thread. */
    public MessageCounters copy() {
        MessageCounters copy = new MessageCounters(null, buckets);
        copy.cells = cells;
        cellsAreShared = true;
        return copy;
    }

    /** The sum of this shard's counters and another's. */
    public MessageCounters plus(MessageCounters other) {
        MessageCounters sum = copy();
        for (int cell = 0; cell < other.cells.length; cell++) {
            sum.add(cell, other.cells[cell]);
        }
        return sum;
    }

    public long of(Counter counter) {
        return cell(cellOf(counter));
    }

    /** The messages that reached no queue, whether or not their publishers were told. */
    public long unroutable() {
        return of(Counter.DROPPED) + of(Counter.RETURNED);
    }

    public WaitTimeBuckets buckets() {
        return buckets;
    }

    /** How many waits fell in this bucket. The buckets are not cumulative. */
    public long waitsIn(int bucket) {
        return cell(FIRST_BUCKET + bucket);
    }

    public long waitSumMillis() {
        return cell(WAIT_SUM);
    }

    @SuppressWarnings("EnumOrdinal") // Never stored.
    private static int cellOf(Counter counter) {
        return counter.ordinal();
    }

    private long cell(int cell) {
        return cells.length == 0 ? 0 : cells[cell];
    }

    private void add(int cell, long amount) {
        if (cellsAreShared) {
            cells = Arrays.copyOf(cells, FIRST_BUCKET + buckets.count());
            cellsAreShared = false;
        }
        cells[cell] += amount;
    }
}
