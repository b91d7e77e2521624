package dev.waypost.engine.tally;

/** What is counted: the first three on exchanges, the rest on queues, and all on virtual hosts. */
public enum Count {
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
