package dev.waypost.engine.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.Wire;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a queue's arguments mean. A time or a limit that was not given is {@link #NONE}. */
public record QueueSettings(
        int maxPriority,
        long messageTtlMillis,
        long expiresMillis,
        long maxLength,
        long maxLengthBytes,
        Overflow overflow,
        @Nullable String deadLetterExchange,
        @Nullable String deadLetterRoutingKey,
        boolean singleActiveConsumer) {

    public static final long NONE = Long.MAX_VALUE;

    /** The arguments that a second declaration must repeat. */
    public static final List<String> ARGUMENTS = List.of(
            "x-expires",
            "x-message-ttl",
            "x-dead-letter-exchange",
            "x-dead-letter-routing-key",
            "x-max-length",
            "x-max-length-bytes",
            "x-max-priority",
            "x-overflow",
            "x-single-active-consumer");

    private static final int HIGHEST_PRIORITY = 255;
    private static final Map<String, Overflow> OVERFLOWS = Map.of(
            "drop-head", Overflow.DROP_HEAD,
            "reject-publish", Overflow.REJECT_PUBLISH,
            "reject-publish-dlx", Overflow.REJECT_PUBLISH_AND_DEAD_LETTER);

    public static QueueSettings of(Arguments arguments) {
        long maxPriority = arguments.number("x-max-priority", 0, Long.MAX_VALUE, 0);
        if (maxPriority > HIGHEST_PRIORITY) {
            arguments.invalid("x-max-priority", "{max_value_exceeded," + maxPriority + "}");
        }
        String deadLetterExchange = arguments.text("x-dead-letter-exchange");
        String deadLetterRoutingKey = arguments.text("x-dead-letter-routing-key");
        if (deadLetterRoutingKey != null && deadLetterExchange == null) {
            arguments.invalid("x-dead-letter-routing-key", "routing_key_but_no_dlx_defined");
        }
        if (deadLetterRoutingKey != null && deadLetterRoutingKey.getBytes(UTF_8).length > Wire.MAX_SHORT_BYTES) {
            arguments.invalid("x-dead-letter-routing-key", "a routing key has at most 255 bytes");
        }
        return new QueueSettings(
                (int) Math.min(maxPriority, HIGHEST_PRIORITY),
                arguments.number("x-message-ttl", 0, Arguments.MAX_MILLIS, NONE),
                arguments.number("x-expires", 1, Arguments.MAX_MILLIS, NONE),
                arguments.number("x-max-length", 0, Long.MAX_VALUE, NONE),
                arguments.number("x-max-length-bytes", 0, Long.MAX_VALUE, NONE),
                arguments.choice("x-overflow", OVERFLOWS, Overflow.DROP_HEAD, word -> "invalid_overflow"),
                deadLetterExchange,
                deadLetterRoutingKey,
                arguments.flag("x-single-active-consumer"));
    }

    /** What gives way when a queue is at its limit. */
    public enum Overflow {
        DROP_HEAD,
        REJECT_PUBLISH,
        REJECT_PUBLISH_AND_DEAD_LETTER
    }
}
