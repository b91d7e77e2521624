package dev.waypost.engine.harness;

import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.TopologyLimits;

/** Builds the default limits, except for those that a test lowers. */
public final class EngineLimitsBuilder {
    private static final EngineLimits DEFAULT = EngineLimits.DEFAULT;

    private long stateBytes = DEFAULT.maxStateBytes();
    private int transactionOperations = DEFAULT.maxTransactionOperations();
    private int dedupIds = DEFAULT.maxDedupIds();
    private int cancellations = DEFAULT.maxCancellations();
    private int decisions = DEFAULT.maxDecisions();
    private TopologyLimits topology = DEFAULT.topology();

    public static EngineLimits of(
            long transactionBytes,
            int unacked,
            int queues,
            long delayMillis,
            int orderKeys,
            int dedupIds,
            int cancellations) {
        return new EngineLimits(
                DEFAULT.maxStateBytes(),
                transactionBytes,
                DEFAULT.maxTransactionOperations(),
                unacked,
                queues,
                delayMillis,
                orderKeys,
                dedupIds,
                cancellations,
                DEFAULT.consumerTimeoutMillis(),
                DEFAULT.maxDecisions(),
                DEFAULT.topology());
    }

    public EngineLimitsBuilder stateBytes(long bytes) {
        stateBytes = bytes;
        return this;
    }

    public EngineLimitsBuilder transactionOperations(int count) {
        transactionOperations = count;
        return this;
    }

    public EngineLimitsBuilder dedupIds(int count) {
        dedupIds = count;
        return this;
    }

    public EngineLimitsBuilder cancellations(int count) {
        cancellations = count;
        return this;
    }

    public EngineLimitsBuilder decisions(int count) {
        decisions = count;
        return this;
    }

    public EngineLimitsBuilder topology(TopologyLimits limits) {
        topology = limits;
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
                topology);
    }
}
