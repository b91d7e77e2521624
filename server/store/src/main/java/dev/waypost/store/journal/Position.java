package dev.waypost.store.journal;

/** A position between two batches: the address and the number that the next batch gets. */
public record Position(long address, long batchNumber) {
    public static final Position START = new Position(0, 0);
}
