package dev.waypost.bus.internal.transport;

import dev.waypost.bus.internal.input.TopicPatterns;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How this instance declares, binds and consumes a queue.
 *
 * @param unbound the bindings to remove; a live view, which can grow while the queue is consumed
 * @param temporary whether the queue is this instance's alone, and is deleted when the instance ends
 * @param capTtl if set, the queue is declared just as CAP declares it
 * @param requiredFeatures the features in use that only Waypost has
 * @param idScope the environment, which the id of a delayed message begins with on the broker
 * @param inDirectory whether its bindings go into the directory that publishers compare among broker groups
 * @param zone the only zone that it is consumed from; empty for all
 */
public record QueueSpec(
        String queue,
        String deadQueue,
        List<Binding> bindings,
        Set<Binding> unbound,
        boolean temporary,
        @Nullable Duration capTtl,
        int prefetch,
        Duration deliveryTimeout,
        List<String> requiredFeatures,
        @Nullable String idScope,
        boolean inDirectory,
        String zone) {

    public record Binding(String exchange, String pattern, List<String> tags, boolean allTags) {
        /** Compares the exchange and the topic, but not the tags. */
        public boolean matches(Envelope envelope) {
            return exchange.equals(envelope.header(Headers.EXCHANGE))
                    && TopicPatterns.overlap(pattern, envelope.topic());
        }
    }
}
