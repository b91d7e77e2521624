package dev.waypost.bus;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.ledger.Marker;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Printable;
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
final class Attempt<T> implements TimedWork {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
    static final Duration FOR_THE_DATABASE = Duration.ofSeconds(1);

    private final Parts parts;
    private final Destination destination;
    private final Subscription<T> subscription;
    private final Arrival arrival;
    private final BooleanSupplier abandoned;
    private final Duration retention;
    private final long startNanos = System.nanoTime();
    private final TimeLimit limit;
    private volatile @Nullable Marker marker;
    private @Nullable Throwable failure;
    private Progress progress = Progress.NOT_BEGUN;
    private boolean committed;
    private volatile @Nullable Storage markedIn;

    private enum Progress {
        NOT_BEGUN,
        DUPLICATE,
        BEGUN,
        /** The handler has left the ack for later, and the marker with it. */
        UNMARKED
    }

    Attempt(
            Parts parts,
            Destination destination,
            Subscription<T> subscription,
            Arrival arrival,
            BooleanSupplier abandoned) {
        this.parts = parts;
        this.destination = destination;
        this.subscription = subscription;
        this.arrival = arrival;
        this.abandoned = abandoned;
        this.retention = requireNonNullElse(subscription.inboxRetention, parts.inboxRetention());
        this.limit = new TimeLimit(requireNonNullElse(subscription.timeout, parts.handlerTimeout()));
    }

    @Override
    public TimeLimit limit() {
        return limit;
    }

    @Override
    public void enforceTimeout() {
        limit.expire().ifPresent(timeout -> destination.settling(arrival, () -> failed(timeout)));
    }

    @Override
    public void run() {
        Received<T> delivery;
        try {
            delivery = read();
        } catch (RuntimeException | Error e) {
            if (!limit.meet()) {
                return;
            }
            if (e instanceof UnknownVersion || isFaultOfThisProcess(e)) {
                failed(e);
            } else {
                destination.kill(arrival, subscription, marker, e, took());
            }
            return;
        }
        if (subscription.ackMode == AckMode.NONE) {
            arrival.ack();
        }
        try {
            delivery.intercept(parts.interceptors(), () -> proceed(delivery));
        } catch (Throwable e) {
            failure = e;
        }
        limit.leaveThread();
        // An interrupt has done its work by now, and would only keep the broker from being told.
        Thread.interrupted();
        if (failure != null && committed) {
            LOG.error(
                    "{} has handled message {}, but something failed after the commit",
                    subscription,
                    arrival.envelope().id(),
                    Printable.error(failure));
            failure = null;
        }
        if (failure == null && subscription.ackMode == AckMode.MANUAL && progress.compareTo(Progress.BEGUN) >= 0) {
            delivery.whenDecided(error -> destination.settling(arrival, () -> settle(error)));
        } else {
            settle(Optional.ofNullable(failure));
        }
    }

    private void settle(Optional<Throwable> error) {
        if (limit.meet()) {
            error.ifPresentOrElse(this::failed, this::succeeded);
        }
    }

    /** A lack of memory or of a class says nothing about the payload. A stack overflow says that it nests too deep. */
    private static boolean isFaultOfThisProcess(Throwable error) {
        return Destination.causes(error).stream()
                .anyMatch(cause -> cause instanceof Error && !(cause instanceof StackOverflowError));
    }

    private Received<T> read() {
        var opened = parts.unpacker().open(arrival.envelope());
        mark(Marker.ofId(destination.queue(), opened));
        if (arrival.failures() >= Transport.MAX_FAILURES) {
            throw new BusException("It was delivered " + arrival.failures() + " times, and no handler finished it");
        }
        return new Received<>(parts, subscription, arrival, opened);
    }

    private void mark(Marker wanted) {
        marker = parts.storage() == null || retention.isZero() ? null : wanted;
    }

    private void proceed(Received<T> delivery) throws Exception {
        try {
            failure = null;
            handle(delivery);
        } catch (Throwable e) {
            failure = e;
            throw e;
        }
    }

    private void handle(Received<T> delivery) throws Exception {
        var storage = parts.storage();
        progress = Progress.NOT_BEGUN;
        if (storage == null) {
            callHandler(delivery, null);
            return;
        }
        if (subscription.businessKey != null) {
            mark(delivery.marker(destination.queue()));
        }
        runTransaction(storage, delivery);
        var taken = marker;
        if (progress == Progress.DUPLICATE && taken != null) {
            var alternative = alternativeTo(requireNonNull(markedIn), taken);
            if (alternative.isPresent()) {
                marker = alternative.get();
                runTransaction(storage, delivery);
            }
        }
    }

    private Optional<Marker> alternativeTo(Storage storage, Marker taken) {
        try {
            return storage.inbox().alternativeTo(taken, retention);
        } catch (SQLException e) {
            throw databaseUnavailable(e);
        }
    }

    /** The message is not to blame, and an outage must not use up its attempts. */
    private RetryLater databaseUnavailable(Exception cause) {
        LOG.warn("{} cannot begin a transaction: {}", subscription, Destination.describe(cause));
        return new RetryLater(FOR_THE_DATABASE, "The database is unavailable: " + Destination.describe(cause));
    }

    private void runTransaction(Storage storage, Received<T> delivery) throws Exception {
        progress = Progress.NOT_BEGUN;
        try {
            requireNonNullElse(subscription.transactions, storage.transactions())
                    .inNew(transaction -> {
                        limit.setConnection(transaction.connection());
                        try {
                            transact(storage, transaction, delivery);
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

    private void transact(Storage storage, Transaction transaction, Received<T> delivery) throws Exception {
        markedIn = storage.databases().ofHandler(transaction.connection());
        var mark = marker;
        if (mark != null && !storage.inbox().mark(transaction.connection(), mark, retention)) {
            progress = Progress.DUPLICATE;
            throw new BusException("A duplicate, whose transaction is rolled back");
        }
        callHandler(delivery, storage.connectionForApplication(transaction));
        if (mark != null && subscription.ackMode == AckMode.MANUAL && !delivery.isAcked()) {
            progress = Progress.UNMARKED;
        }
        var check = new CommitCheck(
                storage.inbox(),
                transaction.connection(),
                mark == null ? null : mark.row(),
                progress != Progress.UNMARKED,
                () -> committed = true);
        transaction.participant(check, () -> check);
    }

    private void callHandler(Received<T> delivery, @Nullable Connection connection) throws Exception {
        progress = Progress.BEGUN;
        Object result = delivery.handOver(connection);
        if (Thread.interrupted() || abandoned.getAsBoolean() || limit.hasExpired()) {
            throw new InterruptedException("The handler was interrupted");
        }
        if (subscription.responds) {
            parts.publisher().reply(arrival.envelope(), result);
        }
    }

    private void succeeded() {
        if (progress == Progress.UNMARKED) {
            markNow();
        }
        if (subscription.ackMode != AckMode.NONE) {
            arrival.ack();
        }
        if (progress == Progress.DUPLICATE) {
            tell(Event.Kind.DUPLICATE);
        } else if (progress != Progress.NOT_BEGUN) {
            destination.handled(arrival.envelope(), took());
        }
    }

    private void markNow() {
        var storage = requireNonNull(markedIn);
        try {
            var inbox = storage.inbox();
            var wanted = requireNonNull(marker);
            if (!storage.database().withConnection(connection -> inbox.mark(connection, wanted, retention))) {
                var alternative = inbox.alternativeTo(wanted, retention);
                if (alternative.isPresent()) {
                    storage.database()
                            .withConnection(connection -> inbox.mark(connection, alternative.get(), retention));
                }
            }
        } catch (SQLException e) {
            LOG.warn(
                    "Message {} is acked without a marker, so a duplicate would run",
                    arrival.envelope().id(),
                    e);
        }
    }

    private void failed(Throwable error) {
        if (abandoned.getAsBoolean()) {
            return;
        }
        String id = arrival.envelope().id();
        int attempt = arrival.failures() + 1;
        var causes = Destination.causes(error);
        var later = causes.stream()
                .filter(RetryLater.class::isInstance)
                .map(RetryLater.class::cast)
                .findFirst();
        boolean hopeless =
                subscription.skipRetry.stream().anyMatch(type -> causes.stream().anyMatch(type::isInstance));
        if (subscription.ackMode == AckMode.NONE) {
            LOG.error("{} failed on message {}, which is dropped", subscription, id, Printable.error(error));
            destination.failRequest(arrival.envelope(), subscription, error);
            tell(Event.Kind.FAILED);
        } else if (later.isPresent()) {
            // The broker counts whole milliseconds, and must not be early.
            var wait = Duration.between(Instant.now(), later.get().time()).plusMillis(2);
            arrival.retry(wait.isNegative() ? Duration.ZERO : wait, Destination.describe(later.get()), false);
            tell(Event.Kind.POSTPONED);
        } else if (hopeless || attempt >= subscription.retry.attempts()) {
            destination.kill(arrival, subscription, marker, error, took());
        } else {
            var wait = subscription.retry.waitAfter(attempt, ThreadLocalRandom.current());
            LOG.warn(
                    "{} failed on message {} in attempt {}; the next is in {} ms",
                    subscription,
                    id,
                    attempt,
                    wait.toMillis(),
                    Printable.error(error));
            arrival.retry(wait, Destination.describe(error), true);
            tell(Event.Kind.FAILED);
        }
    }

    private void tell(Event.Kind kind) {
        parts.events().tell(kind, arrival.envelope(), destination.group(), took());
    }

    private Duration took() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
