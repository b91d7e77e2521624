package dev.waypost.bench;

import java.util.stream.DoubleStream;

/** Formats the percentiles of measured times. */
public final class Percentiles {
    private Percentiles() {}

    public static String ofMillis(DoubleStream millis) {
        double[] sorted = millis.sorted().toArray();
        if (sorted.length == 0) {
            return "no samples";
        }
        return "p50 %.1f ms, p99 %.1f ms, maximum %.1f ms (%,d samples)"
                .formatted(nearestRank(sorted, 50), nearestRank(sorted, 99), nearestRank(sorted, 100), sorted.length);
    }

    private static double nearestRank(double[] sorted, int percent) {
        return sorted[(int) Math.ceil(sorted.length * (double) percent / 100) - 1];
    }
}
