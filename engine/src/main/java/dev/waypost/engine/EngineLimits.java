package dev.waypost.engine;

/**
 * The limits that the engine holds clients to.
 *
 * @param maxUnacked beyond this many unacknowledged and returned messages in all, large prefetches are cut back
 */
public record EngineLimits(long maxTransactionBytes, int maxUnacked, int maxQueues) {}
