package dev.waypost.bus.internal.consume;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Delivery} that a handler gets. With manual acks, the first call of {@link #ack} or {@link #fail} counts.
 */
final class DefaultDelivery<T> implements Delivery<T> {
    private final WireConvention convention;
    private final SubscriptionSpec<T> subscription;
    private final InboundMessage inbound;
    private final Envelope envelope;
    private final int attempt;
    private final T payload;

    /** The error that was passed to {@link #fail}; empty for an ack. */
    private final CompletableFuture<Optional<Throwable>> manualOutcome = new CompletableFuture<>();

    private volatile @Nullable Connection connection;

    /** Deserializes the payload, from the envelope that the {@link EnvelopeDecoder} has unwrapped. */
    @SuppressWarnings("unchecked") // It is read as the subscription's type.
    public DefaultDelivery(
            EnvelopeDecoder decoder, SubscriptionSpec<T> subscription, InboundMessage inbound, Envelope unwrapped) {
        this.convention = decoder.convention();
        this.subscription = subscription;
        this.inbound = inbound;
        this.envelope = unwrapped;
        this.attempt = inbound.failures() + 1;
        this.payload = (T) decoder.payload(unwrapped, subscription.type());
    }

    InboundMessage inbound() {
        return inbound;
    }

    InboxMarker marker(String queue) {
        var businessKey = subscription.businessKey();
        if (businessKey == null) {
            return InboxMarker.ofId(queue, envelope);
        }
        String key = businessKey.apply(this);
        if (key == null || key.isBlank()) {
            throw new BusException("The business key is missing, so the message cannot be told from others");
        }
        return InboxMarker.ofBusinessKey(queue, key);
    }

    /** Runs the work inside the interceptors, of which the first is the outermost. */
    void intercept(List<Interceptor> interceptors, Interceptor.Next work) throws Exception {
        if (interceptors.isEmpty()) {
            work.proceed();
        } else {
            interceptors.get(0).handle(this, () -> intercept(interceptors.subList(1, interceptors.size()), work));
        }
    }

    void setConnection(@Nullable Connection transaction) {
        connection = transaction;
    }

    /** Runs the handler. If the handler has called {@link #fail} by the time it returns, that error is thrown. */
    @Nullable
    Object invokeHandler(@Nullable Connection transaction) throws Exception {
        connection = transaction;
        try {
            Object result = subscription.responder().respond(this);
            var error = manualOutcome.getNow(Optional.empty());
            if (error.isPresent()) {
                throw error.get() instanceof Exception exception
                        ? exception
                        : new BusException("The handler failed", error.get());
            }
            return result;
        } finally {
            connection = null;
        }
    }

    boolean isAcked() {
        return manualOutcome.isDone() && manualOutcome.join().isEmpty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Settling reports its own failures.
    public void whenDecided(Consumer<Optional<Throwable>> settle) {
        manualOutcome.thenAccept(settle);
    }

    @Override
    public void ack() {
        decide(Optional.empty());
    }

    @Override
    public void fail(Throwable error) {
        decide(Optional.of(error));
    }

    private void decide(Optional<Throwable> error) {
        if (subscription.ackMode() != AckMode.MANUAL) {
            throw new IllegalStateException(
                    "The ack mode of " + subscription + " is " + subscription.ackMode() + ", not MANUAL");
        }
        manualOutcome.complete(error);
    }

    @Override
    public Connection connection() {
        var current = connection;
        if (current == null) {
            throw new IllegalStateException(
                    "There is a connection only while the handler runs, on a bus with a database");
        }
        return current;
    }

    @Override
    public T payload() {
        return payload;
    }

    @Override
    public String id() {
        return envelope.id();
    }

    @Override
    public String topic() {
        return convention.topic(envelope.topic());
    }

    @Override
    public String group() {
        return subscription.group();
    }

    @Override
    public @Nullable String key() {
        return envelope.header(Headers.ORDER_KEY);
    }

    @Override
    public List<String> tags() {
        return envelope.tags();
    }

    @Override
    public Map<String, String> headers() {
        return envelope.applicationHeaders();
    }

    @Override
    public @Nullable String correlationId() {
        return convention.correlationId(envelope);
    }

    @Override
    public int version() {
        return EnvelopeDecoder.version(envelope);
    }

    @Override
    public String server() {
        return inbound.server();
    }

    @Override
    public int attempt() {
        return attempt;
    }
}
