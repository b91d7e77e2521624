package dev.waypost.broker;

import dev.waypost.store.checkpoint.Retention;
import java.util.function.LongSupplier;

/**
 * Says when history is indexed in the background. A leader indexes all the time, since it is the one that is asked. A
 * follower puts it off while it is busy, up to a limit, so the first search after its promotion has little to wait for.
 * A search is complete in any case: it indexes what is left. Owned by the supervisor's thread.
 */
final class HistoryIndexSchedule {
    static final long MAX_LAG_BYTES = 1L << 30;
    static final long INTERVAL_MILLIS = 1000;
    /** A follower is idle if its journal has grown by less in an interval. */
    static final long IDLE_BYTES = 1 << 20;

    private final Retention retention;
    private final LongSupplier steadyMillis;
    private boolean isFollower;
    private long nextAtMillis;
    private long checkedAddress;
    private long indexedAddress;
    private long indexedAtMillis;

    HistoryIndexSchedule(Retention retention, boolean isFollower, LongSupplier steadyMillis) {
        this.steadyMillis = steadyMillis;
        this.retention = retention;
        this.isFollower = isFollower;
        this.nextAtMillis = steadyMillis.getAsLong();
        this.indexedAtMillis = nextAtMillis;
    }

    /** Leaves the processor to the clients that have been waiting, for one interval. */
    void promoted() {
        isFollower = false;
        nextAtMillis = steadyMillis.getAsLong() + INTERVAL_MILLIS;
    }

    /** Takes the journal's end. If it returns true, the caller has to index. */
    boolean isDue(long address) {
        long nowMillis = steadyMillis.getAsLong();
        // If no history is kept, each search indexes the little that there is itself.
        if (retention.sizeBytes() == 0 || nowMillis < nextAtMillis) {
            return false;
        }
        if (!isFollower) {
            return true;
        }
        // A segment should be indexed before compaction takes its facts, and its index should not outlive it for long.
        boolean isDue = address - checkedAddress < IDLE_BYTES
                || address - indexedAddress >= Math.min(MAX_LAG_BYTES, retention.sizeBytes() / 2)
                || nowMillis - indexedAtMillis >= retention.stepMillis();
        checkedAddress = address;
        nextAtMillis = nowMillis + INTERVAL_MILLIS;
        if (isDue) {
            indexedAddress = address;
            indexedAtMillis = nowMillis;
        }
        return isDue;
    }
}
