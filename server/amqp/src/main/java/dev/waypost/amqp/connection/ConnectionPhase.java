package dev.waypost.amqp.connection;

/** The state of a connection. It only ever moves down this list. */
enum ConnectionPhase {
    AWAITING_HEADER,
    OPENING,
    OPEN,
    /** The broker has sent {@code connection.close}, and ignores all but the client's answer. */
    CLOSING,
    /** The connection is ending, and no more frames are read. */
    DISCARDING_INPUT;

    boolean readsFrames() {
        return this != AWAITING_HEADER && this != DISCARDING_INPUT;
    }
}
