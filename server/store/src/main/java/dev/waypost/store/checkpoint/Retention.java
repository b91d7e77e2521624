package dev.waypost.store.checkpoint;

import java.time.Duration;

/** How much history is kept. A segment beyond either limit keeps only its live messages. */
public record Retention(long sizeBytes, long ageMillis) {
    private static final long MIN_GRACE_MILLIS = 60_000;
    private static final long MAX_STEP_MILLIS = Duration.ofDays(1).toMillis();

    /**
     * The unit of time in which history expires. A message past the age must be gone within a grace of one minute, or a
     * tenth of the age if that is more. Three waits may each take one step, a quarter of that grace: for the segment to
     * roll, for the next walk of the indexes, and for the segment to be packed again.
     */
    public long stepMillis() {
        return Math.min(Math.max(MIN_GRACE_MILLIS, ageMillis / 10) / 4, MAX_STEP_MILLIS);
    }

    /** When the step that contains this time ends. Steps are the same on every node, and no segment spans two. */
    public long endOfStep(long millis) {
        return millis - Math.floorMod(millis, stepMillis()) + stepMillis();
    }

    long expiryOf(long writtenAtMillis) {
        return writtenAtMillis + Math.min(ageMillis, Long.MAX_VALUE - Math.max(0, writtenAtMillis));
    }
}
