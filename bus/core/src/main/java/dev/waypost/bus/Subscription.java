package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.codec.EventSchema;
import dev.waypost.bus.internal.consume.SubscriptionSpec;
import dev.waypost.bus.internal.consume.SubscriptionSpec.Batch;
import dev.waypost.bus.internal.consume.SubscriptionSpec.Rate;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.jdbc.Transactions;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A handler with its topics, group and options.
 *
 * <pre>{@code
 * bus.subscribe(Subscription.to("orders.*", Order.class).group("billing").concurrency(8).handle(this::bill));
 * }</pre>
 */
public final class Subscription<T> {
    private static final int MAX_PREFETCH = 10_000;
    private static final int MAX_BATCH_SIZE = 1000;
    private static final Duration MAX_BATCH_WAIT = Duration.ofMinutes(1);

    final SubscriptionSpec<T> spec;

    private Subscription(Builder<T> builder, Responder<T> responder, boolean responds, @Nullable Batch<T> batch) {
        String group = builder.group;
        if (group == null) {
            throw new IllegalArgumentException("The subscription to " + builder.topics + " has no group");
        }
        var topics = List.copyOf(builder.topics);
        var retry = builder.retry;
        int perThread = batch == null ? 8 : Math.max(8, 2 * batch.maxSize());
        int prefetch =
                builder.prefetch == 0 ? Math.min(perThread * builder.concurrency, MAX_PREFETCH) : builder.prefetch;
        spec = new SubscriptionSpec<>(
                requireNonNullElse(builder.name, group + ":" + String.join(",", topics)),
                group,
                builder.type,
                topics,
                builder.tags,
                topics.stream()
                        .map(topic -> new Binding(group, topic, builder.tags, builder.allTags))
                        .toList(),
                builder.broadcast,
                builder.concurrency,
                Math.max(builder.concurrency, prefetch),
                builder.rate,
                builder.ackMode,
                builder.timeout,
                retry.attempts(),
                attempt -> retry.waitAfter(attempt, ThreadLocalRandom.current()),
                List.copyOf(builder.skipRetry),
                builder.deadHoldsKey,
                builder.onDead,
                builder.businessKey,
                builder.inboxRetention,
                builder.transactions,
                responder,
                responds,
                batch);
    }

    /** Subscribes to the topic that the class's {@link EventType} names. */
    public static <T> Builder<T> to(Class<T> eventType) {
        return to((Type) eventType);
    }

    public static <T> Builder<T> to(Type eventType) {
        return to(EventSchema.topicOf(eventType), eventType);
    }

    /** In a topic, {@code *} stands for one word between dots, and {@code #} for any number. */
    public static <T> Builder<T> to(String topic, Class<T> payloadType) {
        return new Builder<T>(payloadType).alsoTo(topic);
    }

    /** For a generic type, such as {@code List<Order>}. */
    public static <T> Builder<T> to(String topic, Type payloadType) {
        return new Builder<T>(payloadType).alsoTo(topic);
    }

    @Override
    public String toString() {
        return spec.name();
    }

    public static final class Builder<T> {
        private final Type type;
        private final Set<String> topics = new LinkedHashSet<>();
        private final List<Class<? extends Throwable>> skipRetry = new ArrayList<>();
        private @Nullable String group;
        private @Nullable String name;
        private boolean broadcast;
        private List<String> tags = List.of();
        private boolean allTags;
        private int concurrency = 1;
        private int prefetch;
        private boolean deadHoldsKey = true;
        private @Nullable Duration timeout;
        private @Nullable Rate rate;
        private AckMode ackMode = AckMode.AUTO;
        private Retry retry = Retry.DEFAULT;
        private @Nullable Function<Delivery<T>, String> businessKey;
        private @Nullable Duration inboxRetention;
        private @Nullable Transactions transactions;
        private Consumer<DeadLetter> onDead = letter -> {};

        private Builder(Type type) {
            // Wrong annotations are refused now, and not at the first message.
            EventSchema.of(type);
            this.type = type;
        }

        public Builder<T> alsoTo(String topic) {
            topics.add(ArgumentChecks.pattern(topic));
            return this;
        }

        /** Each group gets a copy of a message, and its instances compete for it. Required. */
        public Builder<T> group(String group) {
            this.group = ArgumentChecks.name("group", group);
            return this;
        }

        /** The subscription's name in logs and in the monitor. */
        public Builder<T> name(String name) {
            this.name = name;
            return this;
        }

        /** Every running instance of the group gets a copy. */
        public Builder<T> broadcast() {
            this.broadcast = true;
            return this;
        }

        public Builder<T> anyTag(String... tags) {
            this.tags = ArgumentChecks.tags(tags);
            this.allTags = false;
            return this;
        }

        public Builder<T> allTags(String... tags) {
            this.tags = ArgumentChecks.tags(tags);
            this.allTags = true;
            return this;
        }

        /** How many handlers run at once in this instance; 1 by default. */
        public Builder<T> concurrency(int concurrency) {
            this.concurrency = ArgumentChecks.range("concurrency", concurrency, 1, 1000);
            return this;
        }

        /** How many unacked messages this instance holds; by default 8, or two batches, for each thread. */
        public Builder<T> prefetch(int prefetch) {
            this.prefetch = ArgumentChecks.range("prefetch", prefetch, 1, MAX_PREFETCH);
            return this;
        }

        /** Attempts in each period, over all instances of the group together. */
        public Builder<T> rateLimit(int limit, Duration period) {
            this.rate = new Rate(
                    ArgumentChecks.range("rate limit", limit, 1, 1_000_000),
                    ArgumentChecks.duration("rate period", period, 1));
            return this;
        }

        public Builder<T> ackMode(AckMode ackMode) {
            this.ackMode = ackMode;
            return this;
        }

        public Builder<T> retry(Retry retry) {
            this.retry = retry;
            return this;
        }

        /** After how long an attempt is interrupted and fails, in place of the bus's handler timeout. */
        public Builder<T> timeout(Duration timeout) {
            this.timeout = ArgumentChecks.duration("handler timeout", timeout, 1);
            return this;
        }

        /**
         * Whether a dead letter blocks the later messages of its key until it is retried or discarded, as it does by
         * default. If not, a retried dead letter runs after them.
         */
        public Builder<T> deadHoldsKey(boolean holds) {
            this.deadHoldsKey = holds;
            return this;
        }

        /** This exception or a subclass, also as a cause, sends the message to the dead queue at once. */
        public Builder<T> skipRetryOn(Class<? extends Throwable> type) {
            skipRetry.add(type);
            return this;
        }

        /** Recognises duplicates by this key, in place of id and topic. A null or blank key fails the attempt. */
        public Builder<T> businessKey(Function<Delivery<T>, String> key) {
            this.businessKey = key;
            return this;
        }

        /** Overrides the bus's inbox retention. Zero writes no marker, so a duplicate runs again. */
        public Builder<T> inboxRetention(Duration retention) {
            this.inboxRetention = ArgumentChecks.duration("inbox retention", retention, 0);
            return this;
        }

        /** Called once a message is in the dead queue, outside any transaction. */
        public Builder<T> onDead(Consumer<DeadLetter> callback) {
            this.onDead = callback;
            return this;
        }

        /** The bus's own kind of transactions with other settings, such as an isolation level, for this handler. */
        public Builder<T> transactions(Transactions transactions) {
            this.transactions = transactions;
            return this;
        }

        public Subscription<T> handle(Handler<T> handler) {
            return new Subscription<>(this, withoutResult(handler), false, null);
        }

        public Subscription<T> respond(Responder<T> responder) {
            return new Subscription<>(this, responder, true, null);
        }

        /**
         * Handles up to {@code maxSize} messages in one transaction. A message waits up to {@code maxWait} for others.
         */
        public Subscription<T> handleBatch(int maxSize, Duration maxWait, BatchHandler<T> handler) {
            ArgumentChecks.range("batch size", maxSize, 1, MAX_BATCH_SIZE);
            if (maxWait.isNegative() || maxWait.compareTo(MAX_BATCH_WAIT) > 0) {
                throw new IllegalArgumentException("The wait for a batch must be 0 to a minute, not " + maxWait);
            }
            if (prefetch != 0 && prefetch < maxSize) {
                throw new IllegalArgumentException("A prefetch of " + prefetch + " cannot fill a batch of " + maxSize);
            }
            if (ackMode != AckMode.AUTO || rate != null) {
                throw new IllegalArgumentException(
                        "A batch runs at once and is acked at its commit, so it takes no rate limit or ack mode");
            }
            var alone = withoutResult(delivery -> handler.handle(List.of(delivery)));
            return new Subscription<>(this, alone, false, new Batch<>(maxSize, maxWait, handler));
        }

        private Responder<T> withoutResult(Handler<T> handler) {
            return delivery -> {
                handler.handle(delivery);
                return null;
            };
        }
    }
}
