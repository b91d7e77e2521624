package dev.waypost.store.journal;

/**
 * A range of a segment's addresses that holds either only intact batches, or none.
 *
 * @param unitsEnd the end of the last unit that ends in this range; {@code from} if none does
 */
public record BatchRange(long from, long to, boolean intact, long unitsEnd) {}
