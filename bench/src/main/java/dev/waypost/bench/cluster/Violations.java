package dev.waypost.bench.cluster;

import java.util.function.Supplier;

/** Takes note of broken guarantees, from any thread. */
public interface Violations {
    void add(Guarantee guarantee, String evidence);

    default void expect(Guarantee guarantee, boolean isKept, Supplier<String> evidence) {
        if (!isKept) {
            add(guarantee, evidence.get());
        }
    }
}
