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
            /* maxStateBytes= */ Long.MAX_VALUE,
            /* maxTransactionBytes= */ 256 << 20,
            /* maxTransactionOperations= */ 50_000,
            /* maxUnacked= */ 250_000,
            /* maxQueues= */ 100_000,
            /* maxDelayMillis= */ Duration.ofDays(3653).toMillis(),
            /* maxOrderKeys= */ 200_000,
            /* maxDedupIds= */ 6_000_000,
            /* maxCancellations= */ 2_000_000,
            /* consumerTimeoutMillis= */ Duration.ofMinutes(30).toMillis(),
            /* maxDecisions= */ 4_000_000,
            TopologyLimits.DEFAULT);
}
