package dev.waypost.engine.api.view;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The buckets of a histogram of wait times. Each bucket except the last has an inclusive upper bound. */
public final class WaitTimeBuckets {
    /** For a queue, where each bucket costs memory and a series in every scrape. */
    static final WaitTimeBuckets COARSE =
            new WaitTimeBuckets(LongStream.of(5, 25, 100, 500, 2500, 15_000, 60_000, 300_000, 3_600_000));

    /** For a virtual host: bounds are at most 10% or 1 ms apart, so any value in a bucket can stand for the others. */
    public static final WaitTimeBuckets FINE = new WaitTimeBuckets(LongStream.iterate(
            0, bound -> bound < Duration.ofDays(365).toMillis(), bound -> bound + Math.max(1, bound / 10)));

    private final long[] boundsMillis;

    private WaitTimeBuckets(LongStream boundsMillis) {
        this.boundsMillis = boundsMillis.toArray();
    }

    public int count() {
        return boundsMillis.length + 1;
    }

    /** Infinite for the last bucket. */
    public double boundMillis(int bucket) {
        return bucket < boundsMillis.length ? (double) boundsMillis[bucket] : Double.POSITIVE_INFINITY;
    }

    /** The middle of the whole milliseconds in a bucket; for the last bucket, its lower bound. */
    public double typicalMillis(int bucket) {
        double least = bucket == 0 ? 0 : boundMillis(bucket - 1) + 1;
        return bucket < boundsMillis.length ? (least + boundMillis(bucket)) / 2 : least;
    }

    int bucketOf(long millis) {
        int found = Arrays.binarySearch(boundsMillis, millis);
        return found >= 0 ? found : -found - 1;
    }
}
