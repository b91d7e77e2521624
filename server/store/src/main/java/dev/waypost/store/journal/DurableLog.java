package dev.waypost.store.journal;

import dev.waypost.store.segment.Replicas;
import java.util.List;

/** Makes batches durable, and then runs their callbacks in the order in which they were appended. */
public interface DurableLog {
    /** Returns at once. The batches' bytes stay untouched until {@link #releasedAddress} has passed them. */
    void append(List<Batch> batches);

    /** Every batch below this address is written, is synced if it asked to be, and can be read from the files. */
    long releasedAddress();

    /** The end of a unit that is synced in the journal's own files. 0 for a log that records its end elsewhere. */
    default long syncedAddress() {
        return 0;
    }

    /** For a log that stores batches elsewhere first: blocks until the released ones are synced in the journal. */
    default void syncFiles() {}

    /** The other stores that hold this log's batches. */
    default Replicas replicas() {
        return Replicas.NONE;
    }
}
