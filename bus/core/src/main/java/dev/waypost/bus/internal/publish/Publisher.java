package dev.waypost.bus.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Message;
import dev.waypost.bus.internal.codec.EnvelopeEncoder;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.store.StoreRegistry;
import dev.waypost.bus.internal.store.outbox.KeyedTopicResolver;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerFeatures;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Passes a message through the interceptors, encodes it, and writes it to the outbox or, with no database, sends it to
 * the broker. It runs on the caller's thread.
 */
public final class Publisher {
    private static final Duration DIRECT_CONFIRM_TIMEOUT = Duration.ofSeconds(10);

    private final WireConvention convention;
    private final EnvelopeEncoder encoder;
    private final List<Interceptor> interceptors;
    private final MultiBrokerTransport transport;
    private final EventDispatcher events;
    private final @Nullable BusTransactions transactions;
    private final @Nullable KeyedTopicResolver keyedTopics;
    private final boolean mayPublishDirectly;

    /** The transactions and the keyed topics are null if the bus has no database. */
    public Publisher(
            WireConvention convention,
            EnvelopeEncoder encoder,
            List<Interceptor> interceptors,
            MultiBrokerTransport transport,
            EventDispatcher events,
            @Nullable BusTransactions transactions,
            @Nullable KeyedTopicResolver keyedTopics,
            boolean mayPublishDirectly) {
        this.mayPublishDirectly = mayPublishDirectly;
        this.convention = convention;
        this.encoder = encoder;
        this.interceptors = interceptors;
        this.transport = transport;
        this.events = events;
        this.transactions = transactions;
        this.keyedTopics = keyedTopics;
    }

    public String publish(Message message) {
        checkMayPublish();
        return intercept(message, null, this::submit);
    }

    /** The function gets the envelope after the interceptors, and so learns the message's final id. */
    public void publish(Message message, UnaryOperator<Envelope> beforeSending) {
        checkMayPublish();
        intercept(message, null, envelope -> submit(beforeSending.apply(envelope)));
    }

    public String publish(Connection connection, Message message) {
        return intercept(message, null, envelope -> write(connection, envelope));
    }

    /**
     * Publishes a responder's result. A null result is sent only to a future. The future's instance may be gone, so a
     * reply to it does not wait for a subscriber.
     */
    public void reply(Envelope request, @Nullable Object result) {
        convention.replyTopic(request).ifPresent(topic -> {
            if (result != null) {
                var reply = Message.of(topic, result);
                intercept(
                        WireConvention.isFutureReplyTopic(topic) ? reply.allowUnrouted() : reply,
                        request,
                        this::submit);
            } else if (WireConvention.isFutureReplyTopic(topic)) {
                submit(emptyReply(request, topic).with(Headers.NO_RESULT, "true"));
            }
        });
    }

    /** Bypasses the outbox: there is no transaction, and the database may be why the request failed. */
    public void replyWithError(Envelope request, String error) {
        convention
                .replyTopic(request)
                .filter(WireConvention::isFutureReplyTopic)
                .ifPresent(topic -> sendDirectly(emptyReply(request, topic).with(Headers.REQUEST_ERROR, error)));
    }

    /** The body is an empty JSON object, since a subscriber to {@code #} gets replies too. */
    private Envelope emptyReply(Envelope request, String topic) {
        return encoder.encode(Message.of(topic, "{}".getBytes(UTF_8)).allowUnrouted(), convention.newId(), request);
    }

    public void cancel(String id) {
        checkMayPublish();
        submit(encoder.cancellation(id));
    }

    public void cancel(Connection connection, String id) {
        write(connection, encoder.cancellation(id));
    }

    /** Runs the interceptors, encodes the message that they pass on, and returns its id. */
    public String intercept(Message message, @Nullable Envelope request, Consumer<Envelope> destination) {
        String id = Objects.requireNonNullElseGet(message.id(), convention::newId);
        var changedId = new AtomicReference<String>();
        Consumer<Message> chain = last -> {
            changedId.set(last.id());
            checkBrokerFeatures(last);
            destination.accept(encoder.encode(last, requireNonNullElse(last.id(), id), request));
        };
        for (int i = interceptors.size() - 1; i >= 0; i--) {
            var interceptor = interceptors.get(i);
            var next = chain;
            chain = passed -> interceptor.publish(passed, next);
        }
        chain.accept(message.id(id));
        return requireNonNullElse(changedId.get(), id);
    }

    /**
     * Picks a broker group that would take the message now, a preferred one if possible. Two-phase publish has to know
     * the group, to send the decision there.
     */
    public String chooseBrokerGroup(Envelope envelope, Collection<String> preferred) {
        Function<String, RuntimeException> failure = reason -> new BusException(
                "Message " + envelope.id() + " on " + convention.topic(envelope.topic()) + " was not sent: " + reason);
        var resolved = resolveKeyedTopic(envelope);
        if (resolved.problem() != null) {
            throw failure.apply(resolved.problem());
        }
        var groups = transport.groupsFor(resolved.envelope(), failure);
        return preferred.stream().filter(groups::contains).findFirst().orElse(groups.get(0));
    }

    private KeyedTopicResolver.Resolved resolveKeyedTopic(Envelope envelope) {
        try {
            return keyedTopics == null
                    ? new KeyedTopicResolver.Resolved(envelope, null)
                    : keyedTopics.resolve(List.of(envelope)).get(0);
        } catch (SQLException e) {
            throw new BusException("Cannot read the broker groups of " + convention.topic(envelope.topic()), e);
        }
    }

    /** Replies skip this check: a reply is sent only after its handler has succeeded. */
    private void checkMayPublish() {
        if (transactions == null && !mayPublishDirectly) {
            throw new IllegalStateException("The bus has no database for an outbox, so a rollback could not take this"
                    + " back. Give it a DataSource, use two-phase publish, or ask for direct publishing with"
                    + " allowDirectPublish() or waypost.bus.database.enabled=false");
        }
    }

    private void checkBrokerFeatures(Message message) {
        Optional<String> unsupported = Optional.empty();
        if (message.key() != null) {
            unsupported = transport.status().whyUnsupported(BrokerFeatures.ORDER_BY_KEY);
        }
        // On RabbitMQ the subscriber would have to hold the message back, and a CAP subscriber does not.
        if (message.time() != null && transactions == null && convention instanceof WireConvention.CapCompatible) {
            unsupported = transport.connect().whyUnsupported("A delay for CAP without a database");
        }
        if (unsupported.isPresent()) {
            throw new BusException(unsupported.get());
        }
    }

    private void submit(Envelope envelope) {
        if (transactions == null) {
            sendDirectly(envelope);
            return;
        }
        transactions.publish(envelope);
    }

    private void write(Connection connection, Envelope envelope) {
        var present = StoreRegistry.require(transactions);
        try {
            if (connection.getAutoCommit()) {
                throw new IllegalStateException("The connection is in no transaction: turn its auto-commit off");
            }
            present.publish(connection, envelope);
        } catch (SQLException e) {
            throw new BusException("Cannot write to the outbox", e);
        }
    }

    public void sendDirectly(Envelope envelope) {
        long start = System.nanoTime();
        var outcome = transport
                .send(List.of(envelope), Deadline.in(DIRECT_CONFIRM_TIMEOUT))
                .get(0);
        if (!envelope.has(Headers.CANCELS)) {
            events.sendAttempted(envelope, outcome, Duration.ofNanos(System.nanoTime() - start));
        }
        if (!outcome.isSent()) {
            String what = outcome.kind() == SendOutcome.Kind.UNKNOWN ? " was not confirmed: " : " was not sent: ";
            throw new BusException(
                    "Message " + envelope.id() + " on " + convention.topic(envelope.topic()) + what + outcome.reason());
        }
    }
}
