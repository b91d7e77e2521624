package dev.waypost.bench.survival;

/** A count that rises, and the longest time for which it has stood still. */
final class StallMeter {
    private long count;
    private long lastNanos = System.nanoTime();
    private long longestGapNanos;

    synchronized long count() {
        return count;
    }

    synchronized void advanceTo(long reached) {
        if (reached > count) {
            count = reached;
            long nowNanos = System.nanoTime();
            longestGapNanos = Math.max(longestGapNanos, nowNanos - lastNanos);
            lastNanos = nowNanos;
        }
    }

    /** Since the previous call. A gap counts once it has ended. */
    synchronized double takeLongestGapMillis() {
        double millis = longestGapNanos / 1e6;
        longestGapNanos = 0;
        return millis;
    }
}
