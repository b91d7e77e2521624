package dev.waypost.http.gateway;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.Backstage;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Origin;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.http.consumer.LocalConsumer;
import dev.waypost.http.consumer.SerialThread;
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

    private final Claimant claimant;
    private final Terms terms;
    private final Leases leases;
    private final SerialThread thread;
    private final LocalConsumer consumer;

    private final List<Event.Delivered> arrived = new ArrayList<>();

    private final Map<String, Long> tagsByReceipt = new LinkedHashMap<>();
    /** Cleared once completed, so that a lease keeps no message bodies in memory. */
    private @Nullable CompletableFuture<Lease> answer;

    private Runnable cancelTimer = () -> {};
    private boolean waiting = true;

    /** The user and the queue of a pull. Only that user can ack or nack its messages, and only through that queue. */
    record Claimant(String user, String virtualHost, String queue) {}

    /**
     * The pull's parameters.
     *
     * @param expiryWaits whether the queue's retry policy delays a message whose delivery has timed out
     */
    record Terms(int max, long waitMillis, long leaseMillis, boolean expiryWaits, Origin origin) {}

    /**
     * The messages that a pull got.
     *
     * @param release frees a message's memory; call it from any thread once the reply is serialized
     */
    record Lease(List<Event.Delivered> deliveries, long endsAtMillis, Consumer<Message> release) {}

    Pull(
            Claimant claimant,
            Terms terms,
            CompletableFuture<Lease> answer,
            Leases leases,
            Backstage backstage,
            SerialThread thread) {
        this.claimant = claimant;
        this.terms = terms;
        this.answer = answer;
        this.leases = leases;
        this.thread = thread;
        Request.Connect login =
                new Request.Connect(claimant.user(), claimant.virtualHost(), true, terms.origin(), false);
        consumer = new LocalConsumer(backstage, login, "gateway", event -> thread.execute(() -> hear(event)));
        thread.whenDone(
                consumer.start(claimant.queue(), terms.max(), MAX_BYTES, terms.leaseMillis()), this::timeTheWait);
    }

    boolean isOf(Claimant other) {
        return claimant.equals(other);
    }

    CompletableFuture<?> ack(String receipt) {
        return settled(receipt, consumer.ack(requireNonNull(tagsByReceipt.get(receipt))));
    }

    CompletableFuture<?> nack(String receipt, String error, @Nullable Long delayMillis) {
        return settled(receipt, consumer.fail(receipt, error, delayMillis));
    }

    /** Unacked messages are requeued, and count no failure. */
    void end() {
        give(new Lease(List.of(), 0, consumer::release));
        waiting = false;
        cancelTimer.run();
        tagsByReceipt.keySet().forEach(leases::forget);
        tagsByReceipt.clear();
        leases.ended(this);
        consumer.close();
    }

    private void hear(Event event) {
        if (event instanceof Event.Delivered delivery && answer != null) {
            arrived.add(delivery);
            stopWaiting();
        } else if (event instanceof Event.ConsumerCancelled) {
            refuse(Refusal.notFound(Resource.queue(claimant.queue(), claimant.virtualHost())));
        } else if (event instanceof Event.Refused refused) {
            refuse(refused.refusal());
        }
    }

    private void refuse(Refusal refusal) {
        if (answer != null) {
            answer.completeExceptionally(refusal);
        }
        end();
    }

    private void give(Lease lease) {
        if (answer != null) {
            answer.complete(lease);
        }
        answer = null;
        arrived.clear();
    }

    private void timeTheWait() {
        if (waiting) {
            cancelTimer = thread.after(Math.max(terms.waitMillis(), MIN_WAIT_MILLIS), this::stopWaiting);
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
                    lend();
                }
            });
        }
    }

    private void lend() {
        if (arrived.isEmpty()) {
            end();
            return;
        }
        for (Event.Delivered delivery : arrived) {
            String receipt = LocalConsumer.receiptOf(delivery);
            tagsByReceipt.put(receipt, delivery.deliveryTag());
            leases.remember(receipt, this);
        }
        give(new Lease(List.copyOf(arrived), System.currentTimeMillis() + terms.leaseMillis(), consumer::release));
        cancelTimer = thread.after(terms.leaseMillis(), this::expire);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If this fails, the connection has closed and requeued the messages.
    private void expire() {
        String error = "the lease of %d ms expired".formatted(terms.leaseMillis());
        for (String receipt : List.copyOf(tagsByReceipt.keySet())) {
            nack(receipt, error, terms.expiryWaits() ? null : Long.valueOf(0));
        }
    }

    private CompletableFuture<?> settled(String receipt, CompletableFuture<?> verdict) {
        tagsByReceipt.remove(receipt);
        leases.forget(receipt);
        if (tagsByReceipt.isEmpty()) {
            end();
        }
        return verdict;
    }
}
