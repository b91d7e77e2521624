package dev.waypost.bus;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.consume.HandlerTimeout;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.store.inbox.MarkerCommitCheck;
import dev.waypost.bus.internal.transport.InboundMessage;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a batch handler: one transaction, with a marker for each message. It settles only a batch that commits or
 * times out. Otherwise it hands back smaller batches, so that each verdict on a message is that of an {@link SingleAttempt}.
 */
final class BatchAttempt<T> implements HandlerAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(BatchAttempt.class);

    private final Parts parts;
    private final DeliverySettler settler;
    private final Subscription<T> subscription;
    private final List<InboundMessage> arrivals;
    private final BooleanSupplier abandoned;
    private final Duration retention;
    private final long startNanos = System.nanoTime();
    private final HandlerTimeout limit;

    private List<List<InboundMessage>> remainder = List.of();
    private @Nullable Throwable failure;
    private boolean databaseUnavailable;
    private boolean committed;

    BatchAttempt(
            Parts parts,
            DeliverySettler settler,
            Subscription<T> subscription,
            List<InboundMessage> arrivals,
            BooleanSupplier abandoned) {
        this.parts = parts;
        this.settler = settler;
        this.subscription = subscription;
        this.arrivals = arrivals;
        this.abandoned = abandoned;
        this.retention = requireNonNullElse(subscription.inboxRetention, parts.inboxRetention());
        this.limit = new HandlerTimeout(requireNonNullElse(subscription.timeout, parts.handlerTimeout()));
    }

    @Override
    public HandlerTimeout limit() {
        return limit;
    }

    /** What is left to run. */
    List<List<InboundMessage>> remainder() {
        return remainder;
    }

    /** The failure is counted so that each message comes back alone. None dies of it. */
    @Override
    public void enforceTimeout() {
        limit.expire().ifPresent(timeout -> {
            LOG.warn("{} timed out on a batch of {}", subscription, arrivals.size(), timeout);
            retryAll(Duration.ZERO, DeliverySettler.describe(timeout), true);
        });
    }

    @Override
    public void run() {
        var deliveries = new ArrayList<DefaultDelivery<T>>();
        var batches = new LinkedHashMap<Object, List<InboundMessage>>();
        for (var inbound : arrivals) {
            batches.computeIfAbsent(read(inbound, deliveries), absent -> new ArrayList<>())
                    .add(inbound);
        }
        if (batches.size() > 1) {
            if (limit.finishInTime()) {
                remainder = List.copyOf(batches.values());
            }
            return;
        }
        var handled = new ArrayList<DefaultDelivery<T>>();
        try {
            intercept(deliveries, 0, handled);
        } catch (Throwable e) {
            failure = e;
        }
        limit.detachThread();
        Thread.interrupted();
        if (limit.finishInTime()) {
            settle(handled);
        }
    }

    /** Returns what the message's batch has in common. One that has failed before, or cannot be read, runs alone. */
    private Object read(InboundMessage inbound, List<DefaultDelivery<T>> deliveries) {
        if (inbound.failures() > 0) {
            return inbound;
        }
        try {
            var delivery = new DefaultDelivery<>(
                    parts, subscription, inbound, parts.decoder().unwrap(inbound.envelope()));
            var contexts = parts.interceptors().stream()
                    .map(it -> it.batchContext(delivery))
                    .toList();
            deliveries.add(delivery);
            return contexts;
        } catch (RuntimeException | Error e) {
            return inbound;
        }
    }

    /** Each message's interceptors wrap those of the next, so all are around the transaction. */
    private void intercept(List<DefaultDelivery<T>> deliveries, int index, List<DefaultDelivery<T>> admitted)
            throws Exception {
        for (int i = index; i < deliveries.size(); i++) {
            var delivery = deliveries.get(i);
            int next = i + 1;
            int before = admitted.size();
            delivery.intercept(parts.interceptors(), () -> {
                admitted.subList(before, admitted.size()).clear();
                admitted.add(delivery);
                try {
                    intercept(deliveries, next, admitted);
                } catch (Throwable e) {
                    // An interceptor cannot hide a failure.
                    failure = e;
                    throw e;
                }
            });
            if (admitted.size() > before) {
                return;
            }
        }
        failure = null;
        if (!admitted.isEmpty()) {
            handle(admitted);
        }
    }

    private void handle(List<DefaultDelivery<T>> deliveries) throws Exception {
        var store = parts.store();
        if (store == null) {
            callHandler(deliveries, null);
            return;
        }
        List<InboxMarker> markers = retention.isZero()
                ? List.of()
                : deliveries.stream().map(it -> it.marker(settler.queue())).toList();
        databaseUnavailable = true;
        requireNonNullElse(subscription.transactions, store.transactions()).inNew(transaction -> {
            var connection = transaction.connection();
            limit.setConnection(connection);
            try {
                store.stores().ofHandler(connection);
                databaseUnavailable = false;
                store.inbox().markAll(connection, markers, retention);
                callHandler(deliveries, store.connectionForApplication(transaction));
                String first = markers.isEmpty() ? null : markers.get(0).row();
                var check = new MarkerCommitCheck(store.inbox(), connection, first, true, () -> committed = true);
                transaction.participant(check, () -> check);
            } finally {
                limit.setConnection(null);
            }
        });
    }

    private void callHandler(List<DefaultDelivery<T>> deliveries, @Nullable Connection connection) throws Exception {
        deliveries.forEach(it -> it.setConnection(connection));
        try {
            requireNonNull(subscription.batch).handler().handle(List.copyOf(deliveries));
        } finally {
            deliveries.forEach(it -> it.setConnection(null));
        }
        if (Thread.interrupted() || abandoned.getAsBoolean() || limit.hasExpired()) {
            throw new InterruptedException("The handler was interrupted");
        }
    }

    private void settle(List<DefaultDelivery<T>> handled) {
        if (failure == null || committed) {
            if (failure != null) {
                LOG.error(
                        "{} has handled a batch, but something failed after the commit",
                        subscription,
                        LogSafe.error(failure));
            }
            arrivals.forEach(InboundMessage::ack);
            var took = Duration.ofNanos(System.nanoTime() - startNanos);
            handled.forEach(it -> settler.handled(it.inbound().envelope(), took));
        } else if (databaseUnavailable) {
            String reason = DeliverySettler.describe(failure);
            LOG.warn("{} cannot begin a transaction: {}", subscription, reason);
            retryAll(SingleAttempt.FOR_THE_DATABASE, "The database is unavailable: " + reason, false);
        } else {
            LOG.info(
                    "{} halves a batch of {} after {}",
                    subscription,
                    arrivals.size(),
                    LogSafe.text(DeliverySettler.describe(failure)));
            int half = arrivals.size() / 2;
            remainder = List.of(arrivals.subList(0, half), arrivals.subList(half, arrivals.size()));
        }
    }

    private void retryAll(Duration wait, String error, boolean countsAsFailure) {
        arrivals.forEach(it -> settler.settling(it, () -> it.retry(wait, error, countsAsFailure)));
    }
}
