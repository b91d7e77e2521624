package dev.waypost.amqp.connection;

/** Where a connection is in its life. It only ever moves down this list. */
enum Phase {
    AWAITING_HEADER,
    OPENING,
    OPEN,
    /** The broker has sent its close, and looks only for the answer. */
    CLOSING,
    /** Input is discarded. */
    DEAF;

    boolean readsFrames() {
        return this != AWAITING_HEADER && this != DEAF;
    }
}
