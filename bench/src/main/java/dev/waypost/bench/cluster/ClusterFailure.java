package dev.waypost.bench.cluster;

/** The cluster did not reach an expected state, so the scenario cannot go on. */
final class ClusterFailure extends RuntimeException {
    ClusterFailure(String message) {
        super(message);
    }
}
