package dev.waypost.http.webhook;

import dev.waypost.broker.Backstage;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Origin;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.consumer.LocalConsumer;
import dev.waypost.http.consumer.SerialThread;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One webhook's consumer, for as long as its queue and its definition last. Owned by the webhooks' thread. */
final class Courier {
    private static final int MAX_HELD_BYTES = 16 << 20;
    /** In a queue that has no retry wait of its own. */
    private static final long DEFAULT_RETRY_MILLIS = 5000;
    /** Before each request while the receiver seems down: running the backlog past it would only use up attempts. */
    private static final long SLOW_PAUSE_MILLIS = 1000;

    private final Webhook webhook;
    private final Backstage backstage;
    private final SerialThread thread;
    private final Endpoint endpoint;
    private final Signer signer;
    private final Report report;
    private final LocalConsumer consumer;
    private int heldCount;
    private boolean stopped;

    @SuppressWarnings("FutureReturnValueIgnored") // A refusal is heard of.
    Courier(Webhook webhook, Endpoint endpoint, Report report, Backstage backstage, SerialThread thread) {
        this.webhook = webhook;
        this.backstage = backstage;
        this.thread = thread;
        this.endpoint = endpoint;
        this.signer = new Signer(webhook.secret());
        this.report = report;
        Request.Connect login = new Request.Connect(
                "(webhook)", webhook.host(), true, Origin.inProcess("webhook", webhook.name()), true);
        consumer = new LocalConsumer(backstage, login, webhook.name(), event -> thread.execute(() -> hear(event)));
        long timeoutMillis = backstage.settings().http().webhookTimeout().toMillis();
        consumer.start(webhook.queue(), webhook.concurrency(), MAX_HELD_BYTES, timeoutMillis)
                .thenRun(report::started);
    }

    void whenEnded(Runnable action) {
        consumer.whenEnded(action);
    }

    boolean serves(Webhook definition) {
        return !stopped && webhook.equals(definition);
    }

    /** Starts no further request. Those under way end as usual, so that their messages are not posted twice. */
    void stop() {
        if (!stopped) {
            stopped = true;
            thread.whenDone(consumer.cancel(), this::closeIfIdle);
        }
    }

    private void hear(Event event) {
        if (event instanceof Event.Delivered delivery) {
            take(delivery);
        } else if (event instanceof Event.Refused refused) {
            report.stopped(String.valueOf(refused.refusal().getMessage()));
            stop();
        } else if (event instanceof Event.ConsumerCancelled) {
            stop();
        }
    }

    private void take(Event.Delivered delivery) {
        heldCount++;
        thread.after(report.seemsDown() ? SLOW_PAUSE_MILLIS : 0, () -> post(delivery));
    }

    private void post(Event.Delivered delivery) {
        if (stopped) {
            done(delivery);
            return;
        }
        CompletableFuture<?> settled = endpoint.send(
                        Post.of(delivery, signer, Instant.now().getEpochSecond()))
                .thenComposeAsync(
                        error -> error.isEmpty() ? succeeded(delivery) : failed(delivery, error.get()), thread);
        thread.whenDone(settled, () -> done(delivery));
    }

    private CompletableFuture<Void> succeeded(Event.Delivered delivery) {
        report.succeeded();
        return consumer.ack(delivery.deliveryTag()).thenRun(() -> {});
    }

    private CompletableFuture<Void> failed(Event.Delivered delivery, String error) {
        report.failed(error);
        // Asked each time, because a policy can change it.
        return backstage
                .ask(office -> hasRetryWait(office.views().findQueue(webhook.host(), webhook.queue())))
                .thenCompose(hasWait -> consumer.fail(
                        LocalConsumer.receiptOf(delivery), error, hasWait ? null : Long.valueOf(DEFAULT_RETRY_MILLIS)))
                .thenRun(() -> {});
    }

    private static boolean hasRetryWait(@Nullable QueueView queue) {
        return queue != null && queue.settings().retry().waitMillis(1) > 0;
    }

    private void done(Event.Delivered delivery) {
        consumer.release(delivery.message());
        heldCount--;
        closeIfIdle();
    }

    private void closeIfIdle() {
        if (stopped && heldCount == 0) {
            consumer.close();
            endpoint.close();
        }
    }
}
