package dev.waypost.http.consumer;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.Backstage;
import dev.waypost.broker.LocalConnection;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.dispatch.Receipts;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.topology.Exchange;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer of one queue, on a connection of its own. It is an ordinary one, so the queue's order, rate limit and retry
 * apply. Its owner times the deliveries; the engine's timeout is only there in case the owner fails to.
 */
public final class LocalConsumer implements AutoCloseable {
    private static final long TIMEOUT_MARGIN_MILLIS = 3_600_000;

    private final LocalConnection connection;
    private final String tag;

    /**
     * Connects.
     *
     * @param news hears of deliveries, of the broker cancelling the consumer, and of the refusal that ends it
     */
    public LocalConsumer(Backstage backstage, Request.Connect login, String tag, Consumer<Event> news) {
        this.connection = backstage.connect(login, news);
        this.tag = tag;
    }

    /**
     * Starts to consume. A refusal is also news.
     *
     * @param maxBytes once it holds this much that is not {@linkplain #release released}, it is given no more
     * @param holdMillis the longest that the owner means to hold a delivery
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
        return requireNonNull(delivery.message().headers().text(Receipts.HEADER));
    }

    /** No delivery follows the answer. Those that it holds can still be settled. */
    public CompletableFuture<?> cancel() {
        return connection.call(new Request.Cancel(tag));
    }

    public CompletableFuture<?> ack(long deliveryTag) {
        return connection.call(new Request.Settle(deliveryTag, false, Request.Verdict.ACK));
    }

    /**
     * Counts a failure, whose text joins the message's history.
     *
     * @param delayMillis null to wait as long as the queue says
     */
    public CompletableFuture<?> fail(String receipt, String error, @Nullable Long delayMillis) {
        FieldTable headers = FieldTable.EMPTY.with(Receipts.HEADER, receipt).with("x-error", error);
        if (delayMillis != null) {
            headers = headers.with(Delay.IN, FieldValue.of(delayMillis));
        }
        return connection.publish(
                Message.of(Exchange.CONTROL, "retry", Properties.NONE.withHeaders(headers), new byte[0]), false);
    }

    /** Runs the action once the consumer is closed, or the broker has stopped. */
    public void whenEnded(Runnable action) {
        connection.whenEnded(action);
    }

    public void release(Message message) {
        connection.release(message);
    }

    /** What it still holds returns to the queue without blame. */
    @Override
    public void close() {
        connection.close();
    }
}
