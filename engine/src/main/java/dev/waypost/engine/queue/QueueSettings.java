package dev.waypost.engine.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.chronicle.HistoryLevel;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.setting.RateLimit;
import dev.waypost.engine.setting.RetryPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
        boolean singleActiveConsumer,
        RetryPolicy retry,
        @Nullable RateLimit rateLimit,
        long dedupWindowMillis,
        HistoryLevel history,
        long consumerTimeoutMillis,
        boolean deadBlocksKey) {

    public static final long NONE = Long.MAX_VALUE;

    /** The arguments that a second declaration must repeat. */
    public static final List<String> ARGUMENTS = Stream.of(
                    RetryPolicy.ARGUMENTS,
                    RateLimit.ARGUMENTS,
                    List.of(
                            "x-expires",
                            "x-message-ttl",
                            "x-dead-letter-exchange",
                            "x-dead-letter-routing-key",
                            "x-max-length",
                            "x-max-length-bytes",
                            "x-max-priority",
                            "x-overflow",
                            "x-single-active-consumer",
                            "x-dedup-window",
                            HistoryLevel.ARGUMENT,
                            "x-consumer-timeout",
                            "x-order-on-dead"))
            .flatMap(List::stream)
            .toList();

    private static final int HIGHEST_PRIORITY = 255;
    private static final long CONSUMER_TIMEOUT_MILLIS = Duration.ofMinutes(30).toMillis();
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
                arguments.flag("x-single-active-consumer"),
                RetryPolicy.of(arguments),
                RateLimit.of(arguments),
                arguments.number("x-dedup-window", 1, Arguments.MAX_MILLIS, NONE),
                HistoryLevel.of(arguments),
                consumerTimeoutMillis(arguments, CONSUMER_TIMEOUT_MILLIS),
                arguments.choice(
                        "x-order-on-dead",
                        Map.of("free", false, "block", true),
                        false,
                        word -> "expected free or block"));
    }

    /** A consumer's arguments can name one too. */
    public static long consumerTimeoutMillis(Arguments arguments, long whenAbsent) {
        return arguments.number("x-consumer-timeout", 1, Arguments.MAX_MILLIS, whenAbsent);
    }

    /** What gives way when a queue is at its limit. */
    public enum Overflow {
        DROP_HEAD,
        REJECT_PUBLISH,
        REJECT_PUBLISH_AND_DEAD_LETTER
    }
}
