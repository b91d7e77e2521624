package dev.waypost.store.checkpoint;

import java.time.Duration;

/** How much history is kept. A segment beyond either limit keeps only its live messages. */
public record Retention(long sizeBytes, long ageMillis) {
    private static final long MIN_GRACE_MILLIS = 60_000;
    private static final long MAX_STEP_MILLIS = Duration.ofDays(1).toMillis();

    /**
     * What has passed the age is gone within a minute, or a tenth of the age if that is more. Each step toward that may
     * take a quarter: completing a segment, waiting for a walk of the indexes, and packing a segment again.
     */
    public long stepMillis() {
        return Math.min(Math.max(MIN_GRACE_MILLIS, ageMillis / 10) / 4, MAX_STEP_MILLIS);
    }

    /** Time is cut into steps that are the same on every node, and no segment holds batches of two. */
    public long endOfStep(long millis) {
        return millis - Math.floorMod(millis, stepMillis()) + stepMillis();
    }

    long expiryOf(long writtenAtMillis) {
        return writtenAtMillis + Math.min(ageMillis, Long.MAX_VALUE - Math.max(0, writtenAtMillis));
    }
}
