package dev.waypost.engine.api.view;

/** The message counters: the first three are kept for exchanges, the rest for queues, and all for virtual hosts. */
public enum Counter {
    PUBLISHED,
    /** Unroutable, and its publisher was not told. */
    DROPPED,
    /** Unroutable, and sent back to its publisher. */
    RETURNED,
    ENQUEUED,
    /** Every delivery, to a consumer or to a get. */
    DELIVERED,
    REDELIVERED,
    ACKED,
    FAILED,
    /** Rejected, or at its delivery limit. */
    DIED,
    EXPIRED,
    /** Dropped or refused for the queue's length. */
    OVERFLOWED,
    DUPLICATE
}
