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
 * One pull, from its wait until the last of its messages is settled or its lease ends. It consumes until something
 * arrives, and then cancels: its connection goes on holding what came. Owned by the gateway's thread.
 */
final class Pull {
    private static final int MAX_BYTES = 4 << 20;
    /** Lets a queue read its head from disk, and paces clients that ask again at once. */
    private static final long MIN_WAIT_MILLIS = 100;

    private final Claimant claimant;
    private final Terms terms;
    private final Leases leases;
    private final SerialThread thread;
    private final LocalConsumer consumer;

    private final List<Event.Delivered> arrived = new ArrayList<>();

    private final Map<String, Long> tagsByReceipt = new LinkedHashMap<>();
    /** Let go of once it is given, so that a lease holds no bodies. */
    private @Nullable CompletableFuture<Lease> answer;

    private Runnable cancelTimer = () -> {};
    private boolean waiting = true;

    /** Who pulls, and from where. Only they can settle what they got, and only there. */
    record Claimant(String user, String virtualHost, String queue) {}

    /**
     * What was asked for.
     *
     * @param expiryWaits whether the queue's retry policy makes a message wait after a timeout
     */
    record Terms(int max, long waitMillis, long leaseMillis, boolean expiryWaits, Origin origin) {}

    /**
     * What a pull got.
     *
     * @param release call it for each message once the reply has been made, from any thread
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

    /** What it still holds returns to the queue without blame. */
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
                // Otherwise the refusal is about to be heard of, and is the answer.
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

    @SuppressWarnings("FutureReturnValueIgnored") // If this fails, the connection has ended and returned them.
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
