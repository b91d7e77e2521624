package dev.waypost.store.journal;

/** A place between two batches: the address and the number that the next one gets. */
public record Position(long address, long batchNumber) {
    public static final Position START = new Position(0, 0);
}
