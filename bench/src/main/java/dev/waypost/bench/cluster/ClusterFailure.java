package dev.waypost.bench.cluster;

/** The cluster did not reach an expected state, so the scenario cannot go on. */
public final class ClusterFailure extends RuntimeException {
    public ClusterFailure(String message) {
        super(message);
    }
}
