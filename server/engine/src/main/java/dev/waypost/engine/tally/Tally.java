package dev.waypost.engine.tally;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The message counters of one queue, exchange or virtual host. They take almost no memory until the first message. */
public final class Tally {
    private static final int WAIT_SUM = Count.values().length;
    private static final int FIRST_BUCKET = WAIT_SUM + 1;
    private static final long[] NO_CELLS = new long[0];

    private final @Nullable Tally whole;
    private final WaitBuckets buckets;
    private long[] cells = NO_CELLS;
    /** Copy on write, so that an idle queue and all its samples share one array. */
    private boolean cellsAreShared = true;

    Tally(@Nullable Tally whole) {
        this(whole, whole == null ? WaitBuckets.FINE : WaitBuckets.COARSE);
    }

    private Tally(@Nullable Tally whole, WaitBuckets buckets) {
        this.whole = whole;
        this.buckets = buckets;
    }

    public void count(Count count) {
        add(cellOf(count), 1);
        if (whole != null) {
            whole.count(count);
        }
    }

    /** Records how long a message was in its queue before its first delivery. */
    public void waited(long millis) {
        add(FIRST_BUCKET + buckets.bucketOf(millis), 1);
        add(WAIT_SUM, Math.max(0, millis));
        if (whole != null) {
            whole.waited(millis);
        }
    }

    /** A copy that no longer changes, for another thread. */
    public Tally copy() {
        Tally copy = new Tally(null, buckets);
        copy.cells = cells;
        cellsAreShared = true;
        return copy;
    }

    public long of(Count count) {
        return cell(cellOf(count));
    }

    /** The messages that reached no queue, whether or not their publishers were told. */
    public long unroutable() {
        return of(Count.DROPPED) + of(Count.RETURNED);
    }

    public WaitBuckets buckets() {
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
    private static int cellOf(Count count) {
        return count.ordinal();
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
