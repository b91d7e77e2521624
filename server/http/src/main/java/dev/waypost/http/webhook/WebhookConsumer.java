package dev.waypost.http.webhook;

import dev.waypost.broker.BrokerContext;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.LocalConsumer;
import dev.waypost.http.bridge.SerialThread;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Consumes a webhook's queue and posts each message. A new definition gets a new consumer. Owned by the HTTP consumers'
 * thread.
 */
final class WebhookConsumer {
    private static final int MAX_UNACKED_BYTES = 16 << 20;

    private final Webhook webhook;
    private final BrokerContext context;
    private final SerialThread thread;
    private final WebhookClient client;
    private final WebhookStatus status;
    private final LocalConsumer consumer;
    /** Deliveries that wait out a pause. Cancelling the consumer instead would delete an auto-delete queue. */
    private final Deque<Event.Delivered> waiting = new ArrayDeque<>();

    private Runnable cancelWakeUp = () -> {};
    private int unackedCount;
    private boolean stopped;

    @SuppressWarnings("FutureReturnValueIgnored") // A refusal also arrives as an event.
    WebhookConsumer(
            Webhook webhook, WebhookClient client, WebhookStatus status, BrokerContext context, SerialThread thread) {
        this.webhook = webhook;
        this.context = context;
        this.thread = thread;
        this.client = client;
        this.status = status;
        Request.Connect login = new Request.Connect(
                "(webhook)", webhook.host(), true, ConnectionOrigin.inProcess("webhook", webhook.name()), true);
        consumer = new LocalConsumer(
                context.clients(), login, webhook.name(), event -> thread.execute(() -> onEvent(event)));
        long holdMillis = context.settings().http().webhookTimeout().toMillis() + WebhookFailure.MAX_RETRY_AFTER_MILLIS;
        consumer.start(webhook.queue(), webhook.concurrency(), MAX_UNACKED_BYTES, holdMillis)
                .thenRun(status::started);
    }

    void whenEnded(Runnable action) {
        consumer.whenEnded(action);
    }

    boolean serves(Webhook definition) {
        return !stopped && webhook.equals(definition);
    }

    /** Starts no further request. Those in flight finish as usual, so that their messages are not posted twice. */
    void stop() {
        if (!stopped) {
            stopped = true;
            thread.whenDone(consumer.cancel(), () -> {
                postWaiting();
                closeIfIdle();
            });
        }
    }

    private void onEvent(Event event) {
        if (event instanceof Event.Delivered delivery) {
            unackedCount++;
            waiting.add(delivery);
            postWaiting();
        } else if (event instanceof Event.Refused refused) {
            status.stopped(String.valueOf(refused.refusal().getMessage()));
            stop();
        } else if (event instanceof Event.ConsumerCancelled) {
            stop();
        }
    }

    private void postWaiting() {
        cancelWakeUp.run();
        long pauseMillis = stopped ? 0 : status.pauseMillis();
        if (pauseMillis > 0) {
            cancelWakeUp = thread.schedule(pauseMillis, this::postWaiting);
            return;
        }
        while (!waiting.isEmpty()) {
            post(waiting.remove());
        }
    }

    private void post(Event.Delivered delivery) {
        if (stopped) {
            release(delivery);
            return;
        }
        long nowMillis = System.currentTimeMillis();
        List<WebhookSigner> signers =
                webhook.secretsAt(nowMillis).stream().map(WebhookSigner::new).toList();
        CompletableFuture<?> settled = client.send(WebhookRequest.of(delivery, signers, nowMillis / 1000))
                .thenComposeAsync(
                        failure -> failure.isEmpty() ? succeeded(delivery) : failed(delivery, failure.get()), thread);
        thread.whenDone(settled, () -> release(delivery));
    }

    private CompletableFuture<Void> succeeded(Event.Delivered delivery) {
        status.succeeded();
        return consumer.ack(delivery.deliveryTag()).thenRun(() -> {});
    }

    private CompletableFuture<Void> failed(Event.Delivered delivery, WebhookFailure failure) {
        status.failed(failure);
        if (failure.isGone()) {
            // The message counts no failure, and is requeued when the consumer closes.
            return context.ask(admin -> {
                        admin.webhooks().disable(webhook);
                        return true;
                    })
                    .thenRunAsync(this::stop, thread);
        }
        // The retry policy is looked up each time, because a policy can change it.
        return context.ask(admin -> Optional.ofNullable(admin.views().findQueue(webhook.host(), webhook.queue())))
                .thenCompose(queue -> consumer.nack(
                        LocalConsumer.receiptOf(delivery),
                        failure.text(),
                        delayMillis(queue.orElse(null), delivery.failures(), failure)))
                .thenRun(() -> {});
    }

    /** Null if the queue's own retry delay is long enough. */
    private @Nullable Long delayMillis(@Nullable QueueView queue, int earlierFailures, WebhookFailure failure) {
        long ofQueue = queue == null ? 0 : queue.settings().retry().waitMillis(earlierFailures + 1);
        long wanted = Math.max(
                failure.retryAfterMillis(),
                ofQueue > 0 ? 0 : WebhookBackoff.retryMillis(earlierFailures, Math.random()));
        long allowed = Math.min(wanted, context.settings().engine().maxDelayMillis());
        return allowed > ofQueue ? allowed : null;
    }

    private void release(Event.Delivered delivery) {
        consumer.release(delivery.message());
        unackedCount--;
        closeIfIdle();
    }

    private void closeIfIdle() {
        if (stopped && unackedCount == 0) {
            consumer.close();
            client.close();
        }
    }
}
