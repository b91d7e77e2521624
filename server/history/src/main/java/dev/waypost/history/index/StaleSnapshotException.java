package dev.waypost.history.index;

import dev.waypost.store.disk.StoreException;

/** A file of the {@link HistorySnapshot} in use has gone or is damaged. The query can be retried on a new snapshot. */
public final class StaleSnapshotException extends RuntimeException {
    StaleSnapshotException(StoreException cause) {
        super(cause.getMessage(), cause);
    }
}
