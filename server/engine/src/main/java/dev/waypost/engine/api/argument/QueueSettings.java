package dev.waypost.engine.api.argument;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.fact.HistoryLevel;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.WireStrings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue's arguments, parsed. A time or a limit that was not given is {@link #NONE}.
 *
 * <p>A new queue argument starts here, with a component, {@link #of} and {@link #ARGUMENTS}. "Adding a queue argument"
 * in docs/internals/reading-the-code.md lists every place to change.
 */
public record QueueSettings(
        boolean quorum,
        PriorityScheme priorities,
        long messageTtlMillis,
        long expiresMillis,
        long maxLength,
        long maxLengthBytes,
        Overflow overflow,
        @Nullable String deadLetterExchange,
        @Nullable String deadLetterRoutingKey,
        boolean deadLettersAtLeastOnce,
        boolean singleActiveConsumer,
        RetryPolicy retry,
        @Nullable RateLimit rateLimit,
        long dedupWindowMillis,
        HistoryLevel history,
        ConsumerTimeout consumerTimeout,
        boolean deadBlocksKey,
        @Nullable String shardGroup) {

    public static final long NONE = Long.MAX_VALUE;
    public static final String SHARD_GROUP = "x-shard-group";

    /** The arguments that a policy can also set. */
    public static final List<String> ARGUMENTS = Stream.of(
                    RetryPolicy.ARGUMENTS,
                    RateLimit.ARGUMENTS,
                    List.of(
                            "x-expires",
                            "x-message-ttl",
                            "x-dead-letter-exchange",
                            "x-dead-letter-routing-key",
                            "x-dead-letter-strategy",
                            "x-max-length",
                            "x-max-length-bytes",
                            "x-max-priority",
                            "x-overflow",
                            "x-single-active-consumer",
                            "x-dedup-window",
                            HistoryLevel.ARGUMENT,
                            ConsumerTimeout.MILLIS,
                            ConsumerTimeout.ACTION,
                            "x-order-on-dead",
                            SHARD_GROUP))
            .flatMap(List::stream)
            .toList();

    /** The arguments that a second declaration must repeat. As in RabbitMQ, the consumer timeout is not among them. */
    public static final List<String> REPEATED_ARGUMENTS = ARGUMENTS.stream()
            .filter(name -> !name.equals(ConsumerTimeout.MILLIS))
            .toList();

    private static final Map<String, Overflow> OVERFLOWS = Map.of(
            "drop-head", Overflow.DROP_HEAD,
            "reject-publish", Overflow.REJECT_PUBLISH,
            "reject-publish-dlx", Overflow.REJECT_PUBLISH_AND_DEAD_LETTER);

    public static QueueSettings of(ArgumentReader arguments) {
        boolean quorum = "quorum".equals(arguments.text("x-queue-type"));
        String deadLetterExchange = arguments.text("x-dead-letter-exchange");
        String deadLetterRoutingKey = arguments.text("x-dead-letter-routing-key");
        if (deadLetterRoutingKey != null && deadLetterExchange == null) {
            arguments.invalid(
                    "x-dead-letter-routing-key",
                    "routing_key_but_no_dlx_defined",
                    "it has no effect without x-dead-letter-exchange");
        }
        if (deadLetterRoutingKey != null && deadLetterRoutingKey.getBytes(UTF_8).length > WireStrings.MAX_SHORT_BYTES) {
            arguments.invalid("x-dead-letter-routing-key", "a routing key has at most 255 bytes");
        }
        return new QueueSettings(
                quorum,
                PriorityScheme.of(arguments, quorum),
                arguments.number("x-message-ttl", 0, ArgumentReader.MAX_MILLIS, NONE),
                arguments.number("x-expires", 1, ArgumentReader.MAX_MILLIS, NONE),
                arguments.number("x-max-length", 0, Long.MAX_VALUE, NONE),
                arguments.number("x-max-length-bytes", 0, Long.MAX_VALUE, NONE),
                arguments.choice("x-overflow", OVERFLOWS, Overflow.DROP_HEAD, word -> "invalid_overflow"),
                deadLetterExchange,
                deadLetterRoutingKey,
                arguments.choice(
                        "x-dead-letter-strategy",
                        Map.of("at-most-once", false, "at-least-once", true),
                        false,
                        word -> "invalid_dlx_strategy"),
                arguments.flag("x-single-active-consumer"),
                RetryPolicy.of(arguments),
                RateLimit.of(arguments),
                arguments.number("x-dedup-window", 1, ArgumentReader.MAX_MILLIS, NONE),
                HistoryLevel.of(arguments),
                ConsumerTimeout.of(arguments),
                arguments.choice(
                        "x-order-on-dead",
                        Map.of("free", false, "block", true),
                        false,
                        word -> "expected free or block"),
                arguments.text(SHARD_GROUP));
    }

    /** What happens to a publish when the queue is at its length limit. */
    public enum Overflow {
        DROP_HEAD,
        REJECT_PUBLISH,
        REJECT_PUBLISH_AND_DEAD_LETTER
    }
}
