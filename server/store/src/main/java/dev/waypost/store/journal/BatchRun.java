package dev.waypost.store.journal;

/**
 * Addresses of a segment whose batches are all intact, or that hold no intact batch.
 *
 * @param unitsEnd where the last unit that is completed here ends; {@code from} if none is
 */
public record BatchRun(long from, long to, boolean intact, long unitsEnd) {}
