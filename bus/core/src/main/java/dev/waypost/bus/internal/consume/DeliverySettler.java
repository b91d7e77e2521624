package dev.waypost.bus.internal.consume;

import dev.waypost.bus.DeadLetter;
import dev.waypost.bus.Event;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.ErrorChain;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.publish.EventDispatcher;
import dev.waypost.bus.internal.publish.Publisher;
import dev.waypost.bus.internal.store.history.FailedMessage;
import dev.waypost.bus.internal.store.history.FailedTable;
import dev.waypost.bus.internal.store.history.HandledHistory;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.InboundMessage;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Acts on a delivery's outcome: dead-letters it, replies, updates the message lists, fires events and callbacks. */
public final class DeliverySettler {
    private static final Logger LOG = LoggerFactory.getLogger(DeliverySettler.class);
    private static final Duration RETRY_DELAY_IF_UNSETTLED = Duration.ofSeconds(1);

    private final WireConvention convention;
    private final Publisher publisher;
    private final EventDispatcher events;
    private final Consumer<DeadLetter> onDead;
    private final @Nullable HandledHistory history;
    private final @Nullable FailedTable failed;
    private final Set<String> deadQueuesWithUnlistedLetters = ConcurrentHashMap.newKeySet();

    /** The two tables are null if the bus has no database. */
    public DeliverySettler(
            WireConvention convention,
            Publisher publisher,
            EventDispatcher events,
            Consumer<DeadLetter> onDead,
            @Nullable HandledHistory history,
            @Nullable FailedTable failed) {
        this.convention = convention;
        this.publisher = publisher;
        this.events = events;
        this.onDead = onDead;
        this.history = history;
        this.failed = failed;
    }

    /** Whether, since the last call, a letter has gone to this dead queue that could not be listed as failed. */
    boolean pollHasUnlistedDeadLetters(String deadQueue) {
        return deadQueuesWithUnlistedLetters.remove(deadQueue);
    }

    void record(Event.Kind kind, Envelope envelope, String group, Duration took) {
        if (kind == Event.Kind.HANDLED && history != null) {
            history.handled(envelope, group);
        }
        events.emit(kind, envelope, group, took);
    }

    /** With no subscription, the message is one that nobody handles, and it holds no key. */
    void deadLetter(
            InboundMessage inbound,
            GroupQueues queues,
            @Nullable SubscriptionSpec<?> subscription,
            @Nullable InboxMarker marker,
            Throwable cause,
            Duration took) {
        var envelope = inbound.envelope();
        var letter = new FailedTable.Letter(
                envelope.with(FailedMessage.QUEUE, queues.queue()),
                queues.group(),
                queues.deadQueue(),
                marker,
                subscription != null && subscription.holdsKeyOf(envelope),
                ErrorChain.describe(cause));
        inbound.deadLetter(letter.error(), letter.holdsKey(), () -> {
            listAsFailed(letter);
            LOG.error(
                    "Message {} on {} has moved to {}",
                    envelope.id(),
                    envelope.topic(),
                    queues.deadQueue(),
                    LogSafe.error(cause));
            record(Event.Kind.DEAD, envelope, queues.group(), took);
            runCallbacks(
                    subscription == null ? List.of(onDead) : List.of(subscription.onDead(), onDead),
                    new DeadLetter(
                            envelope.id(),
                            convention.topic(envelope.topic()),
                            queues.group(),
                            envelope.applicationHeaders(),
                            envelope.body(),
                            inbound.failures() + 1,
                            cause));
            if (subscription != null) {
                replyWithError(envelope, subscription, cause);
            }
        });
    }

    private void listAsFailed(FailedTable.Letter letter) {
        try {
            if (failed != null) {
                failed.add(letter);
            }
        } catch (SQLException e) {
            LOG.warn(
                    "Message {} is in the dead queue, and will be listed as failed later",
                    letter.envelope().id(),
                    e);
            deadQueuesWithUnlistedLetters.add(letter.deadQueue());
        }
    }

    private static void runCallbacks(List<Consumer<DeadLetter>> callbacks, DeadLetter letter) {
        for (var callback : callbacks) {
            try {
                callback.accept(letter);
            } catch (RuntimeException | Error e) {
                LOG.error("The callback for dead message {} failed", letter.id(), e);
            }
        }
    }

    /** Called inside the handler's transaction, with which the reply commits. */
    void reply(Envelope request, SubscriptionSpec<?> subscription, @Nullable Object result) {
        if (subscription.responds()) {
            publisher.reply(request, result);
        }
    }

    /** Only a responder fails a request. Other groups that subscribe to its topic merely listen. */
    void replyWithError(Envelope request, SubscriptionSpec<?> subscription, Throwable cause) {
        try {
            if (subscription.responds()) {
                publisher.replyWithError(
                        request, "in the group '" + subscription.group() + "': " + ErrorChain.describe(cause));
            }
        } catch (RuntimeException e) {
            LOG.warn("The sender of request {} cannot be told that it failed, and will time out", request.id(), e);
        }
    }

    /**
     * Runs work that has to settle the messages, and retries them if it throws. They would otherwise stay unacked, and
     * block their keys, for ever.
     */
    static void settleOrRetry(List<InboundMessage> messages, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            for (var inbound : messages) {
                try {
                    inbound.retry(
                            RETRY_DELAY_IF_UNSETTLED,
                            "Its outcome could not be settled: " + e.getClass().getName(),
                            true);
                } catch (RuntimeException | Error again) {
                    inbound.abandon();
                }
            }
            LOG.error(
                    "The outcome of message {} could not be settled",
                    messages.stream().map(it -> it.envelope().id()).collect(Collectors.joining(", ")),
                    e);
        }
    }
}
