package dev.waypost.http.webhook;

import dev.waypost.broker.Backstage;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Origin;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.consumer.LocalConsumer;
import dev.waypost.http.consumer.SerialThread;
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
final class Courier {
    private static final int MAX_HELD_BYTES = 16 << 20;

    private final Webhook webhook;
    private final Backstage backstage;
    private final SerialThread thread;
    private final Endpoint endpoint;
    private final Report report;
    private final LocalConsumer consumer;
    /** Deliveries that wait out a pause. Cancelling the consumer instead would delete an auto-delete queue. */
    private final Deque<Event.Delivered> waiting = new ArrayDeque<>();

    private Runnable cancelWakeUp = () -> {};
    private int heldCount;
    private boolean stopped;

    @SuppressWarnings("FutureReturnValueIgnored") // A refusal also arrives as an event.
    Courier(Webhook webhook, Endpoint endpoint, Report report, Backstage backstage, SerialThread thread) {
        this.webhook = webhook;
        this.backstage = backstage;
        this.thread = thread;
        this.endpoint = endpoint;
        this.report = report;
        Request.Connect login = new Request.Connect(
                "(webhook)", webhook.host(), true, Origin.inProcess("webhook", webhook.name()), true);
        consumer = new LocalConsumer(backstage, login, webhook.name(), event -> thread.execute(() -> hear(event)));
        long holdMillis = backstage.settings().http().webhookTimeout().toMillis() + Failure.MAX_RETRY_AFTER_MILLIS;
        consumer.start(webhook.queue(), webhook.concurrency(), MAX_HELD_BYTES, holdMillis)
                .thenRun(report::started);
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
        waiting.add(delivery);
        postWaiting();
    }

    private void postWaiting() {
        cancelWakeUp.run();
        long pauseMillis = stopped ? 0 : report.pauseMillis();
        if (pauseMillis > 0) {
            cancelWakeUp = thread.after(pauseMillis, this::postWaiting);
            return;
        }
        while (!waiting.isEmpty()) {
            post(waiting.remove());
        }
    }

    private void post(Event.Delivered delivery) {
        if (stopped) {
            done(delivery);
            return;
        }
        long nowMillis = System.currentTimeMillis();
        List<Signer> signers =
                webhook.secretsAt(nowMillis).stream().map(Signer::new).toList();
        CompletableFuture<?> settled = endpoint.send(Post.of(delivery, signers, nowMillis / 1000))
                .thenComposeAsync(
                        failure -> failure.isEmpty() ? succeeded(delivery) : failed(delivery, failure.get()), thread);
        thread.whenDone(settled, () -> done(delivery));
    }

    private CompletableFuture<Void> succeeded(Event.Delivered delivery) {
        report.succeeded();
        return consumer.ack(delivery.deliveryTag()).thenRun(() -> {});
    }

    private CompletableFuture<Void> failed(Event.Delivered delivery, Failure failure) {
        report.failed(failure);
        if (failure.isGone()) {
            // The message counts no failure, and is requeued when the consumer closes.
            return backstage
                    .ask(office -> {
                        office.webhooks().disable(webhook);
                        return true;
                    })
                    .thenRunAsync(this::stop, thread);
        }
        // The retry policy is looked up each time, because a policy can change it.
        return backstage
                .ask(office -> Optional.ofNullable(office.views().findQueue(webhook.host(), webhook.queue())))
                .thenCompose(queue -> consumer.fail(
                        LocalConsumer.receiptOf(delivery),
                        failure.text(),
                        delayMillis(queue.orElse(null), delivery.failures(), failure)))
                .thenRun(() -> {});
    }

    /** Null if the queue's own retry delay is long enough. */
    private @Nullable Long delayMillis(@Nullable QueueView queue, int earlierFailures, Failure failure) {
        long ofQueue = queue == null ? 0 : queue.settings().retry().waitMillis(earlierFailures + 1);
        long wanted = Math.max(
                failure.retryAfterMillis(), ofQueue > 0 ? 0 : Backoff.retryMillis(earlierFailures, Math.random()));
        long allowed = Math.min(wanted, backstage.settings().engine().maxDelayMillis());
        return allowed > ofQueue ? allowed : null;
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
