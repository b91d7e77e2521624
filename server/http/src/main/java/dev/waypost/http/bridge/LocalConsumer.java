package dev.waypost.http.bridge;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.LocalClients;
import dev.waypost.broker.LocalConnection;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An in-process consumer of one queue, for gateway pulls and webhooks. It is an ordinary consumer on its own
 * connection, so the queue's order, rate limit and retry apply. Its owner times out deliveries; the engine's consumer
 * timeout is only a fallback.
 */
public final class LocalConsumer implements AutoCloseable {
    private static final long TIMEOUT_MARGIN_MILLIS = 3_600_000;

    private final LocalConnection connection;
    private final String tag;

    /** The listener gets deliveries, the broker's cancel of the consumer, and the refusal that ends it. */
    public LocalConsumer(LocalClients clients, Request.Connect login, String tag, Consumer<Event> events) {
        this.connection = clients.connect(login, events);
        this.tag = tag;
    }

    /**
     * Starts to consume. A refusal also reaches the listener.
     *
     * @param maxBytes deliveries pause while this many bytes are not {@linkplain #release released}
     * @param holdMillis the longest that the owner means to leave a delivery unacked
     */
    @SuppressWarnings("FutureReturnValueIgnored") // A refusal fails the later call too.
    public CompletableFuture<?> start(String queue, int maxCount, int maxBytes, long holdMillis) {
        FieldTable arguments = FieldTable.EMPTY
                .with("x-receipts", FieldValue.of(true))
                .with("x-consumer-timeout", FieldValue.of(holdMillis + TIMEOUT_MARGIN_MILLIS));
        connection.limitTo(maxBytes);
        connection.call(new Request.SetPrefetch(maxCount, false));
        return connection.call(new Request.Consume(queue, tag, false, false, arguments));
    }

    public static String receiptOf(Event.Delivered delivery) {
        return requireNonNull(delivery.message().headers().text(Event.RECEIPT_HEADER));
    }

    /** No delivery arrives after this completes. Unacked deliveries can still be acked or nacked. */
    public CompletableFuture<?> cancel() {
        return connection.call(new Request.Cancel(tag));
    }

    public CompletableFuture<?> ack(long deliveryTag) {
        return connection.call(new Request.Settle(deliveryTag, false, Request.AckType.ACK));
    }

    /**
     * Counts a failed delivery, and adds the error to the message's history.
     *
     * @param delayMillis null for the delay of the queue's retry policy
     */
    public CompletableFuture<?> nack(String receipt, String error, @Nullable Long delayMillis) {
        FieldTable headers =
                FieldTable.EMPTY.with(Event.RECEIPT_HEADER, receipt).with("x-error", error);
        if (delayMillis != null) {
            headers = headers.with(Delay.IN, FieldValue.of(delayMillis));
        }
        return connection.publish(
                Message.of(
                        ExchangeDeclaration.CONTROL, "retry", MessageProperties.NONE.withHeaders(headers), new byte[0]),
                false);
    }

    /** Runs the action once the consumer is closed, or the broker has stopped. */
    public void whenEnded(Runnable action) {
        connection.whenEnded(action);
    }

    public void release(Message message) {
        connection.release(message);
    }

    /** Unacked messages are requeued, and count no failure. */
    @Override
    public void close() {
        connection.close();
    }
}
