package dev.waypost.engine.harness;

import dev.waypost.engine.EngineLimits;

/** Builds the default limits, except for those that a test lowers. */
public final class Limits {
    private static final EngineLimits DEFAULT = EngineLimits.DEFAULT;

    private long stateBytes = DEFAULT.maxStateBytes();
    private int transactionOperations = DEFAULT.maxTransactionOperations();
    private int dedupIds = DEFAULT.maxDedupIds();
    private int cancellations = DEFAULT.maxCancellations();
    private int decisions = DEFAULT.maxDecisions();

    public Limits stateBytes(long bytes) {
        stateBytes = bytes;
        return this;
    }

    public Limits transactionOperations(int count) {
        transactionOperations = count;
        return this;
    }

    public Limits dedupIds(int count) {
        dedupIds = count;
        return this;
    }

    public Limits cancellations(int count) {
        cancellations = count;
        return this;
    }

    public Limits decisions(int count) {
        decisions = count;
        return this;
    }

    public EngineLimits build() {
        return new EngineLimits(
                stateBytes,
                DEFAULT.maxTransactionBytes(),
                transactionOperations,
                DEFAULT.maxUnacked(),
                DEFAULT.maxQueues(),
                DEFAULT.maxDelayMillis(),
                DEFAULT.maxOrderKeys(),
                dedupIds,
                cancellations,
                DEFAULT.consumerTimeoutMillis(),
                decisions,
                DEFAULT.topology());
    }
}
