package dev.waypost.bus.internal.transport;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** One delivery. Only its first settling counts. One that the broker cannot take now is tried again while it is held. */
public interface Arrival {
    Envelope envelope();

    default String brokerGroup() {
        return requireNonNull(envelope().header(Headers.BROKER_GROUP));
    }

    /** The broker's {@code HOST:PORT}. */
    String server();

    int failures();

    /** False once the broker has taken it back. */
    boolean isHeld();

    void ack();

    void retry(Duration wait, String error, boolean countsAsFailure);

    /** Moves it to the dead queue. If it holds its key, the key's later messages wait until it has left there. */
    void kill(String error, boolean holdsKey, Runnable onceDead);

    /** The last resort: has the broker deliver it again, along with whatever else is held. */
    void giveUp();
}
