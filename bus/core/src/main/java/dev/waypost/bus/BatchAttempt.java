package dev.waypost.bus;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.ledger.Marker;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Printable;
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
 * times out. Otherwise it hands back smaller batches, so that each verdict on a message is that of an {@link Attempt}.
 */
final class BatchAttempt<T> implements TimedWork {
    private static final Logger LOG = LoggerFactory.getLogger(BatchAttempt.class);

    private final Parts parts;
    private final Destination destination;
    private final Subscription<T> subscription;
    private final List<Arrival> arrivals;
    private final BooleanSupplier abandoned;
    private final Duration retention;
    private final long startNanos = System.nanoTime();
    private final TimeLimit limit;

    private List<List<Arrival>> remainder = List.of();
    private @Nullable Throwable failure;
    private boolean databaseUnavailable;
    private boolean committed;

    BatchAttempt(
            Parts parts,
            Destination destination,
            Subscription<T> subscription,
            List<Arrival> arrivals,
            BooleanSupplier abandoned) {
        this.parts = parts;
        this.destination = destination;
        this.subscription = subscription;
        this.arrivals = arrivals;
        this.abandoned = abandoned;
        this.retention = requireNonNullElse(subscription.inboxRetention, parts.inboxRetention());
        this.limit = new TimeLimit(requireNonNullElse(subscription.timeout, parts.handlerTimeout()));
    }

    @Override
    public TimeLimit limit() {
        return limit;
    }

    /** What is left to run. */
    List<List<Arrival>> remainder() {
        return remainder;
    }

    /** The failure is counted so that each message comes back alone. None dies of it. */
    @Override
    public void enforceTimeout() {
        limit.expire().ifPresent(timeout -> {
            LOG.warn("{} timed out on a batch of {}", subscription, arrivals.size(), timeout);
            retryAll(Duration.ZERO, Destination.describe(timeout), true);
        });
    }

    @Override
    public void run() {
        var deliveries = new ArrayList<Received<T>>();
        var batches = new LinkedHashMap<Object, List<Arrival>>();
        for (var arrival : arrivals) {
            batches.computeIfAbsent(read(arrival, deliveries), absent -> new ArrayList<>())
                    .add(arrival);
        }
        if (batches.size() > 1) {
            if (limit.meet()) {
                remainder = List.copyOf(batches.values());
            }
            return;
        }
        var handled = new ArrayList<Received<T>>();
        try {
            intercept(deliveries, 0, handled);
        } catch (Throwable e) {
            failure = e;
        }
        limit.leaveThread();
        Thread.interrupted();
        if (limit.meet()) {
            settle(handled);
        }
    }

    /** Returns what the message's batch has in common. One that has failed before, or cannot be read, runs alone. */
    private Object read(Arrival arrival, List<Received<T>> deliveries) {
        if (arrival.failures() > 0) {
            return arrival;
        }
        try {
            var delivery = new Received<>(
                    parts, subscription, arrival, parts.unpacker().open(arrival.envelope()));
            var contexts = parts.interceptors().stream()
                    .map(it -> it.batchContext(delivery))
                    .toList();
            deliveries.add(delivery);
            return contexts;
        } catch (RuntimeException | Error e) {
            return arrival;
        }
    }

    /** Each message's interceptors wrap those of the next, so all are around the transaction. */
    private void intercept(List<Received<T>> deliveries, int index, List<Received<T>> admitted) throws Exception {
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

    private void handle(List<Received<T>> deliveries) throws Exception {
        var storage = parts.storage();
        if (storage == null) {
            callHandler(deliveries, null);
            return;
        }
        List<Marker> markers = retention.isZero()
                ? List.of()
                : deliveries.stream().map(it -> it.marker(destination.queue())).toList();
        databaseUnavailable = true;
        requireNonNullElse(subscription.transactions, storage.transactions()).inNew(transaction -> {
            var connection = transaction.connection();
            limit.setConnection(connection);
            try {
                storage.databases().ofHandler(connection);
                databaseUnavailable = false;
                storage.inbox().markAll(connection, markers, retention);
                callHandler(deliveries, storage.connectionForApplication(transaction));
                String first = markers.isEmpty() ? null : markers.get(0).row();
                var check = new CommitCheck(storage.inbox(), connection, first, true, () -> committed = true);
                transaction.participant(check, () -> check);
            } finally {
                limit.setConnection(null);
            }
        });
    }

    private void callHandler(List<Received<T>> deliveries, @Nullable Connection connection) throws Exception {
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

    private void settle(List<Received<T>> handled) {
        if (failure == null || committed) {
            if (failure != null) {
                LOG.error(
                        "{} has handled a batch, but something failed after the commit",
                        subscription,
                        Printable.error(failure));
            }
            arrivals.forEach(Arrival::ack);
            var took = Duration.ofNanos(System.nanoTime() - startNanos);
            handled.forEach(it -> destination.handled(it.arrival().envelope(), took));
        } else if (databaseUnavailable) {
            String reason = Destination.describe(failure);
            LOG.warn("{} cannot begin a transaction: {}", subscription, reason);
            retryAll(Attempt.FOR_THE_DATABASE, "The database is unavailable: " + reason, false);
        } else {
            LOG.info(
                    "{} halves a batch of {} after {}",
                    subscription,
                    arrivals.size(),
                    Printable.text(Destination.describe(failure)));
            int half = arrivals.size() / 2;
            remainder = List.of(arrivals.subList(0, half), arrivals.subList(half, arrivals.size()));
        }
    }

    private void retryAll(Duration wait, String error, boolean countsAsFailure) {
        arrivals.forEach(it -> destination.settling(it, () -> it.retry(wait, error, countsAsFailure)));
    }
}
