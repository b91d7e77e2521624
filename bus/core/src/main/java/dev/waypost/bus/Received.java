package dev.waypost.bus;

import dev.waypost.bus.internal.ledger.Marker;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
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
final class Received<T> implements Delivery<T> {
    private final Convention convention;
    private final Subscription<T> subscription;
    private final Arrival arrival;
    private final Envelope envelope;
    private final int attempt;
    private final T payload;

    /** The error that was passed to {@link #fail}; empty for an ack. */
    private final CompletableFuture<Optional<Throwable>> verdict = new CompletableFuture<>();

    private volatile @Nullable Connection connection;

    /** Deserializes the payload, from the envelope that the {@link Unpacker} has unwrapped. */
    @SuppressWarnings("unchecked") // It is read as the subscription's type.
    Received(Parts parts, Subscription<T> subscription, Arrival arrival, Envelope opened) {
        this.convention = parts.convention();
        this.subscription = subscription;
        this.arrival = arrival;
        this.envelope = opened;
        this.attempt = arrival.failures() + 1;
        this.payload = (T) parts.unpacker().payload(opened, subscription.type);
    }

    Arrival arrival() {
        return arrival;
    }

    Marker marker(String queue) {
        if (subscription.businessKey == null) {
            return Marker.ofId(queue, envelope);
        }
        String key = subscription.businessKey.apply(this);
        if (key == null || key.isBlank()) {
            throw new BusException("The business key is missing, so the message cannot be told from others");
        }
        return Marker.ofBusinessKey(queue, key);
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
    Object handOver(@Nullable Connection transaction) throws Exception {
        connection = transaction;
        try {
            Object result = subscription.responder.respond(this);
            var error = verdict.getNow(Optional.empty());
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
        return verdict.isDone() && verdict.join().isEmpty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Settling reports its own failures.
    void whenDecided(Consumer<Optional<Throwable>> settle) {
        verdict.thenAccept(settle);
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
        if (subscription.ackMode != AckMode.MANUAL) {
            throw new IllegalStateException(
                    "The ack mode of " + subscription + " is " + subscription.ackMode + ", not MANUAL");
        }
        verdict.complete(error);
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
        return subscription.group;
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
        return envelope.ownHeaders();
    }

    @Override
    public @Nullable String correlationId() {
        return convention.correlationId(envelope);
    }

    @Override
    public int version() {
        return Unpacker.version(envelope);
    }

    @Override
    public String server() {
        return arrival.server();
    }

    @Override
    public int attempt() {
        return attempt;
    }
}
