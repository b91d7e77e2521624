package dev.waypost.bench.cluster;

/** The cluster did not reach an expected state, so the scenario cannot go on. */
final class Breakdown extends RuntimeException {
    Breakdown(String message) {
        super(message);
    }
}
