package dev.waypost.bus;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a message.
 *
 * @param group null on the publishing side
 * @param took the time of the send or of the attempt
 * @param server for a send, the {@code HOST:PORT} of the broker, if one was reached
 * @param error why a send failed
 * @param prepared for the send of a prepared message, its {@link Prepared#id}
 */
public record Event(
        Kind kind,
        String id,
        String topic,
        @Nullable String group,
        Map<String, String> headers,
        Duration took,
        @Nullable String server,
        @Nullable String error,
        @Nullable String prepared) {
    public enum Kind {
        /** The broker has confirmed the message. */
        SENT,
        /** The message has no subscriber yet. */
        UNROUTED,
        /** The broker refused the message, or did not answer. */
        UNSENT,
        HANDLED,
        /** The inbox shows that the group has handled the message, so the handler did not run. */
        DUPLICATE,
        /** The handler failed. The message is retried, unless the ack mode is {@link AckMode#NONE}. */
        FAILED,
        /** The message is delivered again later, and no attempt is used up. */
        POSTPONED,
        DEAD
    }
}
