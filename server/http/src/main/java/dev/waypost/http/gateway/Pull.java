package dev.waypost.http.gateway;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.LocalClients;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.http.bridge.LocalConsumer;
import dev.waypost.http.bridge.SerialThread;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pull request, until its last message is acked or nacked or its lease expires. It consumes until a message arrives
 * and then cancels; its connection keeps the deliveries unacked. Owned by the HTTP consumers' thread.
 */
final class Pull {
    private static final int MAX_BYTES = 4 << 20;
    /** Gives a queue time to read its head from disk, and slows down clients that poll without waiting. */
    private static final long MIN_WAIT_MILLIS = 100;

    private final Owner owner;
    private final Options options;
    private final PullRegistry pulls;
    private final SerialThread thread;
    private final LocalConsumer consumer;

    private final List<Event.Delivered> arrived = new ArrayList<>();

    private final Map<String, Long> tagsByReceipt = new LinkedHashMap<>();
    /** Cleared once completed, so that a lease keeps no message bodies in memory. */
    private @Nullable CompletableFuture<Lease> answer;

    private Runnable cancelTimer = () -> {};
    private boolean waiting = true;

    /** The user and the queue of a pull. Only that user can ack or nack its messages, and only through that queue. */
    record Owner(String user, String virtualHost, String queue) {}

    /** With {@code expiryWaits}, the queue's retry policy delays a message whose lease has expired. */
    record Options(int max, long waitMillis, long leaseMillis, boolean expiryWaits, ConnectionOrigin origin) {}

    /** A pull's messages. Once the reply is serialized, any thread may {@code release} each message's memory. */
    record Lease(List<Event.Delivered> deliveries, long endsAtMillis, Consumer<Message> release) {}

    Pull(
            Owner owner,
            Options options,
            CompletableFuture<Lease> answer,
            PullRegistry pulls,
            LocalClients clients,
            SerialThread thread) {
        this.owner = owner;
        this.options = options;
        this.answer = answer;
        this.pulls = pulls;
        this.thread = thread;
        Request.Connect login = new Request.Connect(owner.user(), owner.virtualHost(), true, options.origin(), false);
        consumer = new LocalConsumer(clients, login, "gateway", event -> thread.execute(() -> onEvent(event)));
        thread.whenDone(
                consumer.start(owner.queue(), options.max(), MAX_BYTES, options.leaseMillis()), this::startWaitTimer);
    }

    boolean isOwnedBy(Owner other) {
        return owner.equals(other);
    }

    CompletableFuture<?> ack(String receipt) {
        return settled(receipt, consumer.ack(requireNonNull(tagsByReceipt.get(receipt))));
    }

    CompletableFuture<?> nack(String receipt, String error, @Nullable Long delayMillis) {
        return settled(receipt, consumer.nack(receipt, error, delayMillis));
    }

    /** Unacked messages are requeued, and count no failure. */
    void close() {
        complete(new Lease(List.of(), 0, consumer::release));
        waiting = false;
        cancelTimer.run();
        tagsByReceipt.keySet().forEach(pulls::removeReceipt);
        tagsByReceipt.clear();
        pulls.remove(this);
        consumer.close();
    }

    private void onEvent(Event event) {
        if (event instanceof Event.Delivered delivery && answer != null) {
            arrived.add(delivery);
            stopWaiting();
        } else if (event instanceof Event.ConsumerCancelled) {
            fail(Refusal.notFound(ResourceName.queue(owner.queue(), owner.virtualHost())));
        } else if (event instanceof Event.Refused refused) {
            fail(refused.refusal());
        }
    }

    private void fail(Refusal refusal) {
        if (answer != null) {
            answer.completeExceptionally(refusal);
        }
        close();
    }

    private void complete(Lease lease) {
        if (answer != null) {
            answer.complete(lease);
        }
        answer = null;
        arrived.clear();
    }

    private void startWaitTimer() {
        if (waiting) {
            cancelTimer = thread.schedule(Math.max(options.waitMillis(), MIN_WAIT_MILLIS), this::stopWaiting);
        }
    }

    private void stopWaiting() {
        if (waiting) {
            waiting = false;
            cancelTimer.run();
            CompletableFuture<?> cancelled = consumer.cancel();
            thread.whenDone(cancelled, () -> {
                // If the cancel failed, a Refused event follows and fails the pull.
                if (!cancelled.isCompletedExceptionally()) {
                    grantLease();
                }
            });
        }
    }

    private void grantLease() {
        if (arrived.isEmpty()) {
            close();
            return;
        }
        for (Event.Delivered delivery : arrived) {
            String receipt = pulls.receiptOf(delivery);
            tagsByReceipt.put(receipt, delivery.deliveryTag());
            pulls.addReceipt(receipt, this);
        }
        complete(
                new Lease(List.copyOf(arrived), System.currentTimeMillis() + options.leaseMillis(), consumer::release));
        cancelTimer = thread.schedule(options.leaseMillis(), this::expire);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If this fails, the connection has closed and requeued the messages.
    private void expire() {
        String error = "the lease of %d ms expired".formatted(options.leaseMillis());
        for (String receipt : List.copyOf(tagsByReceipt.keySet())) {
            nack(receipt, error, options.expiryWaits() ? null : Long.valueOf(0));
        }
    }

    private CompletableFuture<?> settled(String receipt, CompletableFuture<?> settlement) {
        tagsByReceipt.remove(receipt);
        pulls.removeReceipt(receipt);
        if (tagsByReceipt.isEmpty()) {
            close();
        }
        return settlement;
    }
}
