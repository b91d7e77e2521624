package dev.waypost.history.index;

import dev.waypost.store.disk.StoreException;

/** A file of the {@link Edition} in use has gone or is damaged. The query can be retried on a new snapshot. */
public final class Outdated extends RuntimeException {
    Outdated(StoreException cause) {
        super(cause.getMessage(), cause);
    }
}
