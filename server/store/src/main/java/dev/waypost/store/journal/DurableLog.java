package dev.waypost.store.journal;

import dev.waypost.store.segment.Replicas;
import java.util.List;

/** Makes batches durable, and then runs their callbacks in the order in which they were appended. */
public interface DurableLog {
    /** Returns at once. The batches' bytes stay untouched until {@link #releasedAddress} has passed them. */
    void append(List<Batch> batches);

    /** Every batch below this address is written, is synced if it asked to be, and can be read from the files. */
    long releasedAddress();

    /** The end of a released unit that is synced in the journal's files. */
    long syncedAddress();

    /** The other stores that hold this log's batches. */
    default Replicas replicas() {
        return Replicas.NONE;
    }
}
