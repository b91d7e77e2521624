package dev.waypost.http.rates;

import dev.waypost.engine.api.view.WaitTimeBuckets;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A virtual host's delivery latencies between two samples. Many are kept, so each stores only non-empty buckets. */
final class LatencyHistogram {
    private static final WaitTimeBuckets BUCKETS = WaitTimeBuckets.FINE;

    private final int[] buckets;
    private final int[] counts;

    LatencyHistogram(CounterDelta delta) {
        buckets = IntStream.range(0, BUCKETS.count())
                .filter(bucket -> delta.waitsIn(bucket) > 0)
                .toArray();
        counts =
                IntStream.of(buckets).map(bucket -> (int) delta.waitsIn(bucket)).toArray();
    }

    LatencyHistogram(Decoder in) {
        buckets = new int[in.smallNumber()];
        counts = new int[buckets.length];
        for (int i = 0; i < buckets.length; i++) {
            buckets[i] = in.smallNumber();
            counts[i] = in.smallNumber();
        }
    }

    void write(Encoder out) {
        out.number(buckets.length);
        for (int i = 0; i < buckets.length; i++) {
            out.number(buckets[i]).number(counts[i]);
        }
    }

    /** The latency that this fraction of the deliveries did not exceed. Null if there were none. */
    static @Nullable Double percentileMillis(List<LatencyHistogram> parts, double fraction) {
        long[] waits = new long[BUCKETS.count()];
        for (LatencyHistogram part : parts) {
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
