package dev.waypost.bus;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.codec.UnknownVersionException;
import dev.waypost.bus.internal.consume.HandlerTimeout;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.store.inbox.MarkerCommitCheck;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a handler on one message: its transaction, its inbox marker, and the answer to the broker. */
final class SingleAttempt<T> implements HandlerAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(SingleAttempt.class);
    static final Duration FOR_THE_DATABASE = Duration.ofSeconds(1);

    private final Parts parts;
    private final DeliverySettler settler;
    private final Subscription<T> subscription;
    private final InboundMessage inbound;
    private final BooleanSupplier abandoned;
    private final Duration retention;
    private final long startNanos = System.nanoTime();
    private final HandlerTimeout limit;
    private volatile @Nullable InboxMarker marker;
    private @Nullable Throwable failure;
    private Progress progress = Progress.NOT_BEGUN;
    private boolean committed;
    private volatile @Nullable Store markedIn;

    private enum Progress {
        NOT_BEGUN,
        DUPLICATE,
        BEGUN,
        /** The handler has left the ack for later, and the marker with it. */
        UNMARKED
    }

    SingleAttempt(
            Parts parts,
            DeliverySettler settler,
            Subscription<T> subscription,
            InboundMessage inbound,
            BooleanSupplier abandoned) {
        this.parts = parts;
        this.settler = settler;
        this.subscription = subscription;
        this.inbound = inbound;
        this.abandoned = abandoned;
        this.retention = requireNonNullElse(subscription.inboxRetention, parts.inboxRetention());
        this.limit = new HandlerTimeout(requireNonNullElse(subscription.timeout, parts.handlerTimeout()));
    }

    @Override
    public HandlerTimeout limit() {
        return limit;
    }

    @Override
    public void enforceTimeout() {
        limit.expire().ifPresent(timeout -> settler.settling(inbound, () -> failed(timeout)));
    }

    @Override
    public void run() {
        DefaultDelivery<T> delivery;
        try {
            delivery = read();
        } catch (RuntimeException | Error e) {
            if (!limit.finishInTime()) {
                return;
            }
            if (e instanceof UnknownVersionException || isFaultOfThisProcess(e)) {
                failed(e);
            } else {
                settler.kill(inbound, subscription, marker, e, took());
            }
            return;
        }
        if (subscription.ackMode == AckMode.NONE) {
            inbound.ack();
        }
        try {
            delivery.intercept(parts.interceptors(), () -> proceed(delivery));
        } catch (Throwable e) {
            failure = e;
        }
        limit.detachThread();
        // An interrupt has done its work by now, and would only keep the broker from being told.
        Thread.interrupted();
        if (failure != null && committed) {
            LOG.error(
                    "{} has handled message {}, but something failed after the commit",
                    subscription,
                    inbound.envelope().id(),
                    LogSafe.error(failure));
            failure = null;
        }
        if (failure == null && subscription.ackMode == AckMode.MANUAL && progress.compareTo(Progress.BEGUN) >= 0) {
            delivery.whenDecided(error -> settler.settling(inbound, () -> settle(error)));
        } else {
            settle(Optional.ofNullable(failure));
        }
    }

    private void settle(Optional<Throwable> error) {
        if (limit.finishInTime()) {
            error.ifPresentOrElse(this::failed, this::succeeded);
        }
    }

    /** A lack of memory or of a class says nothing about the payload. A stack overflow says that it nests too deep. */
    private static boolean isFaultOfThisProcess(Throwable error) {
        return DeliverySettler.causes(error).stream()
                .anyMatch(cause -> cause instanceof Error && !(cause instanceof StackOverflowError));
    }

    private DefaultDelivery<T> read() {
        var opened = parts.decoder().unwrap(inbound.envelope());
        mark(InboxMarker.ofId(settler.queue(), opened));
        if (inbound.failures() >= Transport.MAX_FAILURES) {
            throw new BusException("It was delivered " + inbound.failures() + " times, and no handler finished it");
        }
        return new DefaultDelivery<>(parts, subscription, inbound, opened);
    }

    private void mark(InboxMarker wanted) {
        marker = parts.store() == null || retention.isZero() ? null : wanted;
    }

    private void proceed(DefaultDelivery<T> delivery) throws Exception {
        try {
            failure = null;
            handle(delivery);
        } catch (Throwable e) {
            failure = e;
            throw e;
        }
    }

    private void handle(DefaultDelivery<T> delivery) throws Exception {
        var store = parts.store();
        progress = Progress.NOT_BEGUN;
        if (store == null) {
            callHandler(delivery, null);
            return;
        }
        if (subscription.businessKey != null) {
            mark(delivery.marker(settler.queue()));
        }
        runTransaction(store, delivery);
        var taken = marker;
        if (progress == Progress.DUPLICATE && taken != null) {
            var alternative = alternativeTo(requireNonNull(markedIn), taken);
            if (alternative.isPresent()) {
                marker = alternative.get();
                runTransaction(store, delivery);
            }
        }
    }

    private Optional<InboxMarker> alternativeTo(Store store, InboxMarker taken) {
        try {
            return store.inbox().alternativeTo(taken, retention);
        } catch (SQLException e) {
            throw databaseUnavailable(e);
        }
    }

    /** The message is not to blame, and an outage must not use up its attempts. */
    private RetryLater databaseUnavailable(Exception cause) {
        LOG.warn("{} cannot begin a transaction: {}", subscription, DeliverySettler.describe(cause));
        return new RetryLater(FOR_THE_DATABASE, "The database is unavailable: " + DeliverySettler.describe(cause));
    }

    private void runTransaction(Store store, DefaultDelivery<T> delivery) throws Exception {
        progress = Progress.NOT_BEGUN;
        try {
            requireNonNullElse(subscription.transactions, store.transactions()).inNew(transaction -> {
                limit.setConnection(transaction.connection());
                try {
                    transact(store, transaction, delivery);
                } finally {
                    limit.setConnection(null);
                }
            });
        } catch (Exception e) {
            if (progress == Progress.NOT_BEGUN) {
                throw databaseUnavailable(e);
            }
            if (progress != Progress.DUPLICATE) {
                throw e;
            }
        }
    }

    private void transact(Store store, Transaction transaction, DefaultDelivery<T> delivery) throws Exception {
        markedIn = store.stores().ofHandler(transaction.connection());
        var mark = marker;
        if (mark != null && !store.inbox().mark(transaction.connection(), mark, retention)) {
            progress = Progress.DUPLICATE;
            throw new BusException("A duplicate, whose transaction is rolled back");
        }
        callHandler(delivery, store.connectionForApplication(transaction));
        if (mark != null && subscription.ackMode == AckMode.MANUAL && !delivery.isAcked()) {
            progress = Progress.UNMARKED;
        }
        var check = new MarkerCommitCheck(
                store.inbox(),
                transaction.connection(),
                mark == null ? null : mark.row(),
                progress != Progress.UNMARKED,
                () -> committed = true);
        transaction.participant(check, () -> check);
    }

    private void callHandler(DefaultDelivery<T> delivery, @Nullable Connection connection) throws Exception {
        progress = Progress.BEGUN;
        Object result = delivery.invokeHandler(connection);
        if (Thread.interrupted() || abandoned.getAsBoolean() || limit.hasExpired()) {
            throw new InterruptedException("The handler was interrupted");
        }
        if (subscription.responds) {
            parts.publisher().reply(inbound.envelope(), result);
        }
    }

    private void succeeded() {
        if (progress == Progress.UNMARKED) {
            markNow();
        }
        if (subscription.ackMode != AckMode.NONE) {
            inbound.ack();
        }
        if (progress == Progress.DUPLICATE) {
            tell(Event.Kind.DUPLICATE);
        } else if (progress != Progress.NOT_BEGUN) {
            settler.handled(inbound.envelope(), took());
        }
    }

    private void markNow() {
        var store = requireNonNull(markedIn);
        try {
            var inbox = store.inbox();
            var wanted = requireNonNull(marker);
            if (!store.database().withConnection(connection -> inbox.mark(connection, wanted, retention))) {
                var alternative = inbox.alternativeTo(wanted, retention);
                if (alternative.isPresent()) {
                    store.database().withConnection(connection -> inbox.mark(connection, alternative.get(), retention));
                }
            }
        } catch (SQLException e) {
            LOG.warn(
                    "Message {} is acked without a marker, so a duplicate would run",
                    inbound.envelope().id(),
                    e);
        }
    }

    private void failed(Throwable error) {
        if (abandoned.getAsBoolean()) {
            return;
        }
        String id = inbound.envelope().id();
        int attempt = inbound.failures() + 1;
        var causes = DeliverySettler.causes(error);
        var later = causes.stream()
                .filter(RetryLater.class::isInstance)
                .map(RetryLater.class::cast)
                .findFirst();
        boolean hopeless =
                subscription.skipRetry.stream().anyMatch(type -> causes.stream().anyMatch(type::isInstance));
        if (subscription.ackMode == AckMode.NONE) {
            LOG.error("{} failed on message {}, which is dropped", subscription, id, LogSafe.error(error));
            settler.failRequest(inbound.envelope(), subscription, error);
            tell(Event.Kind.FAILED);
        } else if (later.isPresent()) {
            // The broker counts whole milliseconds, and must not be early.
            var wait = Duration.between(Instant.now(), later.get().time()).plusMillis(2);
            inbound.retry(wait.isNegative() ? Duration.ZERO : wait, DeliverySettler.describe(later.get()), false);
            tell(Event.Kind.POSTPONED);
        } else if (hopeless || attempt >= subscription.retry.attempts()) {
            settler.kill(inbound, subscription, marker, error, took());
        } else {
            var wait = subscription.retry.waitAfter(attempt, ThreadLocalRandom.current());
            LOG.warn(
                    "{} failed on message {} in attempt {}; the next is in {} ms",
                    subscription,
                    id,
                    attempt,
                    wait.toMillis(),
                    LogSafe.error(error));
            inbound.retry(wait, DeliverySettler.describe(error), true);
            tell(Event.Kind.FAILED);
        }
    }

    private void tell(Event.Kind kind) {
        parts.events().emit(kind, inbound.envelope(), settler.group(), took());
    }

    private Duration took() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
