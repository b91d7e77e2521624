package dev.waypost.store.journal;

/** A position between two batches: the address and the number that the next batch gets. */
public record JournalPosition(long address, long batchNumber) {
    public static final JournalPosition START = new JournalPosition(0, 0);
}
