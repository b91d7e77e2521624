package dev.waypost.amqp.connection;

import dev.waypost.engine.api.refusal.Refusal;
import java.time.Duration;

/** The limits that the AMQP layer enforces itself, before a request reaches the engine. */
public record AmqpLimits(int maxMessageBytes, int maxHeaderNesting, int maxChannels, Duration loginTimeout) {
    /** The size is unsigned, as in a content header. */
    public Refusal messageTooLarge(long bodyBytes) {
        return Refusal.preconditionFailed("message size %s is larger than configured max size %d (max-message-size)"
                .formatted(Long.toUnsignedString(bodyBytes), maxMessageBytes));
    }
}
