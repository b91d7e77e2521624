package dev.waypost.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The middle one of several measurements. */
public final class Median {
    private Median() {}

    public static <T> double of(List<T> samples, ToDoubleFunction<T> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
