package dev.waypost.bus.internal.consume;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.BatchHandler;
import dev.waypost.bus.Binding;
import dev.waypost.bus.DeadLetter;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Responder;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.jdbc.Transactions;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@link dev.waypost.bus.Subscription}, whose builder describes them.
 *
 * @param backOff gives the wait after the failure of an attempt, by the attempt's number
 * @param responds false for a handler that has no result
 */
public record SubscriptionSpec<T>(
        String name,
        String group,
        Type type,
        List<String> topics,
        List<String> tags,
        List<Binding> bindings,
        boolean broadcast,
        int concurrency,
        int prefetch,
        @Nullable Rate rate,
        AckMode ackMode,
        @Nullable Duration timeout,
        int maxAttempts,
        IntFunction<Duration> backOff,
        List<Class<? extends Throwable>> skipRetry,
        boolean deadHoldsKey,
        Consumer<DeadLetter> onDead,
        @Nullable Function<Delivery<T>, String> businessKey,
        @Nullable Duration inboxRetention,
        @Nullable Transactions transactions,
        Responder<T> responder,
        boolean responds,
        @Nullable Batch<T> batch) {
    public record Rate(int limit, Duration period) {}

    public record Batch<T>(int maxSize, Duration maxWait, BatchHandler<T> handler) {}

    /** Whether the message, as a dead letter, blocks its key. A broadcast queue ends with its instance, so never. */
    boolean holdsKeyOf(Envelope envelope) {
        return deadHoldsKey && !broadcast && envelope.has(Headers.ORDER_KEY);
    }

    @Override
    public String toString() {
        return name;
    }
}
