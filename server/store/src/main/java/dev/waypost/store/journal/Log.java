package dev.waypost.store.journal;

import java.util.List;

/** Makes batches durable, and runs what waits for them in the order in which they were appended. */
public interface Log {
    /** Returns at once. The batches' bytes stay untouched until {@link #releasedAddress} has passed them. */
    void append(List<Batch> batches);

    /** Everything below this address is as durable as it asked to be, and can be read from the journal's files. */
    long releasedAddress();

    /** The end of a unit that is synced in the journal's own files. 0 from a log that vouches for its end itself. */
    default long syncedAddress() {
        return 0;
    }

    /** Blocks until what has been released is safe in the journal's own files, for a log that keeps it elsewhere. */
    default void syncFiles() {}
}
