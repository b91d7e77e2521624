package dev.waypost.engine.api;

import java.time.Duration;

/**
 * The limits that the engine holds clients to.
 *
 * @param maxStateBytes the heap for topology, priority levels, keys and ids
 * @param maxTransactionOperations how many messages one commit may put into queues or settle
 * @param maxUnacked beyond this many unacked and requeued messages in all, large prefetches are cut back
 * @param maxOrderKeys how many order keys may be held at once
 * @param maxDedupIds how many ids all de-duplication windows may hold
 * @param maxCancellations how many cancellations may wait for their delayed messages to fall due
 * @param consumerTimeoutMillis how long a delivery may stay unacked, unless its queue or consumer says otherwise
 * @param maxDecisions how many two-phase decisions are remembered
 */
public record EngineLimits(
        long maxStateBytes,
        long maxTransactionBytes,
        int maxTransactionOperations,
        int maxUnacked,
        int maxQueues,
        long maxDelayMillis,
        int maxOrderKeys,
        int maxDedupIds,
        int maxCancellations,
        long consumerTimeoutMillis,
        int maxDecisions,
        TopologyLimits topology) {
    public static final EngineLimits DEFAULT = new EngineLimits(
            256 << 20, 250_000, 100_000, Duration.ofDays(3653).toMillis(), 200_000, 6_000_000, 2_000_000);

    public EngineLimits(
            long maxTransactionBytes,
            int maxUnacked,
            int maxQueues,
            long maxDelayMillis,
            int maxOrderKeys,
            int maxDedupIds,
            int maxCancellations) {
        this(
                Long.MAX_VALUE,
                maxTransactionBytes,
                50_000,
                maxUnacked,
                maxQueues,
                maxDelayMillis,
                maxOrderKeys,
                maxDedupIds,
                maxCancellations,
                Duration.ofMinutes(30).toMillis(),
                4_000_000,
                TopologyLimits.DEFAULT);
    }

    public EngineLimits with(TopologyLimits changed) {
        return new EngineLimits(
                maxStateBytes,
                maxTransactionBytes,
                maxTransactionOperations,
                maxUnacked,
                maxQueues,
                maxDelayMillis,
                maxOrderKeys,
                maxDedupIds,
                maxCancellations,
                consumerTimeoutMillis,
                maxDecisions,
                changed);
    }
}
