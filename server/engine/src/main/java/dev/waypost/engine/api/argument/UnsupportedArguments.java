package dev.waypost.engine.api.argument;

import dev.waypost.engine.api.message.ArgumentReader;
import java.util.List;

/**
 * Refuses, by name, arguments that another broker would act on and Waypost cannot: those of RabbitMQ's streams, of
 * its de-duplication plugin and of LavinMQ. An argument that changes no outcome, or that no broker knows, is
 * accepted.
 */
public final class UnsupportedArguments {
    private static final String DEDUPLICATION = "x-message-deduplication";
    private static final String USE_DEDUP_WINDOW = "it is not supported; give the queue x-dedup-window instead";
    private static final String FOR_STREAMS = "it is for streams, which are not supported";

    private static final List<String> OF_DEDUPLICATION =
            List.of("x-cache-size", "x-cache-ttl", "x-cache-persistence", "x-deduplication-header");
    private static final List<String> OF_STREAM_CONSUMERS = List.of(
            "x-stream-offset",
            "x-stream-filter",
            "x-stream-match-unfiltered",
            "x-stream-automatic-offset-tracking",
            "x-filter-match-type");

    private UnsupportedArguments() {}

    public static void checkQueue(ArgumentReader queue) {
        refuseIfSet(queue, DEDUPLICATION, USE_DEDUP_WINDOW);
        refuse(queue, List.of("x-max-age"), FOR_STREAMS + "; use x-message-ttl");
        if (queue.has("x-dedup-window")) {
            refuse(queue, OF_DEDUPLICATION, "it has no effect on x-dedup-window");
        }
    }

    public static void checkExchange(ArgumentReader exchange) {
        refuseIfSet(exchange, DEDUPLICATION, USE_DEDUP_WINDOW);
    }

    /**
     * LavinMQ takes a binding's missing {@code x-match} from its headers exchange, where RabbitMQ takes {@code all}.
     */
    public static void checkHeadersBinding(ArgumentReader binding, ArgumentReader exchange) {
        if (!binding.has("x-match") && "any".equals(exchange.text("x-match"))) {
            binding.invalid("x-match", "the exchange's x-match does not reach its bindings; give each its own");
        }
    }

    public static void checkConsumer(ArgumentReader consumer) {
        refuse(consumer, OF_STREAM_CONSUMERS, FOR_STREAMS);
    }

    /** The plugin's policy key keeps its {@code x-}. */
    public static void checkPolicy(ArgumentReader definition) {
        refuseIfSet(definition, DEDUPLICATION, "it is not supported; use dedup-window instead");
        refuseIfSet(definition, "delayed-message", "it is not supported; declare an x-delayed-message exchange");
    }

    private static void refuseIfSet(ArgumentReader arguments, String flag, String problem) {
        if (arguments.flag(flag)) {
            arguments.invalid(flag, problem);
        }
    }

    private static void refuse(ArgumentReader arguments, List<String> names, String problem) {
        names.stream().filter(arguments::has).forEach(name -> arguments.invalid(name, problem));
    }
}
