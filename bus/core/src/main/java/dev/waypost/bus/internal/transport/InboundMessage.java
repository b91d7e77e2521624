package dev.waypost.bus.internal.transport;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * One delivery from a broker. Only the first ack, retry or dead-lettering counts. If the broker cannot take that now,
 * the transport keeps trying while the message is in flight.
 */
public interface InboundMessage {
    Envelope envelope();

    default String brokerGroup() {
        return requireNonNull(envelope().header(Headers.BROKER_GROUP));
    }

    /** The broker's {@code HOST:PORT}. */
    String server();

    int failures();

    /** False once the broker has taken the message back, as it does when the channel closes. */
    boolean isInFlight();

    void ack();

    void retry(Duration wait, String error, boolean countsAsFailure);

    /**
     * Moves the message to the dead queue. With {@code holdsKey}, its key's later messages wait until it leaves there.
     */
    void deadLetter(String error, boolean holdsKey, Runnable onceDead);

    /** The last resort: closes the channel, so that the broker redelivers this and all other unacked messages. */
    void abandon();
}
