package dev.waypost.http.rates;

import dev.waypost.engine.tally.WaitBuckets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A virtual host's waits between two samples. Many are kept, so each holds only the buckets that are not empty. */
final class Latencies {
    private static final WaitBuckets BUCKETS = WaitBuckets.FINE;

    private final int[] buckets;
    private final int[] counts;

    Latencies(Change change) {
        buckets = IntStream.range(0, BUCKETS.count())
                .filter(bucket -> change.waitsIn(bucket) > 0)
                .toArray();
        counts = IntStream.of(buckets)
                .map(bucket -> (int) change.waitsIn(bucket))
                .toArray();
    }

    /** The wait that this fraction of all the waits does not exceed. Null if there are none. */
    static @Nullable Double percentileMillis(List<Latencies> parts, double fraction) {
        long[] waits = new long[BUCKETS.count()];
        for (Latencies part : parts) {
            for (int i = 0; i < part.buckets.length; i++) {
                waits[part.buckets[i]] += part.counts[i];
            }
        }
        long rank = (long) Math.ceil(Arrays.stream(waits).sum() * fraction);
        if (rank == 0) {
            return null;
        }
        int bucket = 0;
        while (rank > waits[bucket]) {
            rank -= waits[bucket++];
        }
        return BUCKETS.typicalMillis(bucket);
    }
}
