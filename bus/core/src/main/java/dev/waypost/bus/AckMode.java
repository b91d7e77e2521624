package dev.waypost.bus;

/** When a message counts as done. */
public enum AckMode {
    /** When the handler has returned and its transaction has committed. */
    AUTO,
    /** When the application calls {@link Delivery#ack()}, which it may do later and from any thread. */
    MANUAL,
    /** Before the handler runs. A failure or a crash loses the message. */
    NONE
}
