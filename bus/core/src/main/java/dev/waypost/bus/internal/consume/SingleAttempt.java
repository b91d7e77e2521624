package dev.waypost.bus.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Event;
import dev.waypost.bus.RetryLater;
import dev.waypost.bus.internal.codec.UnknownVersionException;
import dev.waypost.bus.internal.input.ErrorChain;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.store.inbox.Inbox;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.Transport;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a handler on one message. It writes the inbox marker and calls the handler in one transaction, and then
 * acks, retries or dead-letters the message.
 */
final class SingleAttempt<T> extends HandlerAttempt<T> {
    private static final Logger LOG = LoggerFactory.getLogger(SingleAttempt.class);

    private final InboundMessage inbound;
    private volatile @Nullable InboxMarker marker;
    private volatile @Nullable Inbox markedIn;
    private Progress progress = Progress.NOT_BEGUN;

    private enum Progress {
        NOT_BEGUN,
        DUPLICATE,
        BEGUN,
        /** The handler has left the ack for later, so the marker is written only then. */
        UNMARKED
    }

    SingleAttempt(
            AttemptContext context,
            GroupQueues queues,
            SubscriptionSpec<T> subscription,
            BooleanSupplier abandoned,
            InboundMessage inbound) {
        super(context, queues, subscription, abandoned);
        this.inbound = inbound;
    }

    @Override
    String subject() {
        return "message " + inbound.envelope().id();
    }

    @Override
    void enforceTimeout() {
        timeout.expire().ifPresent(error -> DeliverySettler.settleOrRetry(List.of(inbound), () -> failed(error)));
    }

    @Override
    void run() {
        DefaultDelivery<T> delivery;
        try {
            delivery = read();
        } catch (RuntimeException | Error e) {
            if (timeout.finishInTime()) {
                unreadable(e);
            }
            return;
        }
        if (subscription.ackMode() == AckMode.NONE) {
            inbound.ack();
        }
        var failure = runChain(() -> intercept(delivery, () -> handle(delivery)));
        if (failure.isEmpty() && subscription.ackMode() == AckMode.MANUAL && progress.compareTo(Progress.BEGUN) >= 0) {
            delivery.whenDecided(error -> DeliverySettler.settleOrRetry(List.of(inbound), () -> settle(error)));
        } else {
            settle(failure);
        }
    }

    private DefaultDelivery<T> read() {
        var unwrapped = context.decoder().unwrap(inbound.envelope());
        useMarker(InboxMarker.ofId(queues.queue(), unwrapped));
        if (inbound.failures() >= Transport.MAX_FAILURES) {
            throw new BusException("It was delivered " + inbound.failures() + " times, and no handler finished it");
        }
        return new DefaultDelivery<>(context.decoder(), subscription, inbound, unwrapped);
    }

    private void useMarker(InboxMarker wanted) {
        marker = context.transactions() == null || inboxRetention.isZero() ? null : wanted;
    }

    /** No retry mends a bad payload, so it is dead-lettered at once. */
    private void unreadable(Throwable error) {
        if (error instanceof UnknownVersionException || isFaultOfThisProcess(error)) {
            failed(error);
        } else {
            deadLetter(error);
        }
    }

    /** A lack of memory or of a class says nothing about the payload. A stack overflow says that it nests too deep. */
    private static boolean isFaultOfThisProcess(Throwable error) {
        return ErrorChain.causes(error).stream()
                .anyMatch(cause -> cause instanceof Error && !(cause instanceof StackOverflowError));
    }

    private void handle(DefaultDelivery<T> delivery) throws Exception {
        var transactions = context.transactions();
        progress = Progress.NOT_BEGUN;
        if (transactions == null) {
            callHandler(delivery, null);
            return;
        }
        if (subscription.businessKey() != null) {
            useMarker(delivery.marker(queues.queue()));
        }
        runTransaction(transactions, delivery);
        var taken = marker;
        if (progress == Progress.DUPLICATE && taken != null) {
            var alternative = alternativeTo(taken);
            if (alternative.isPresent()) {
                marker = alternative.get();
                runTransaction(transactions, delivery);
            }
        }
    }

    private Optional<InboxMarker> alternativeTo(InboxMarker taken) {
        try {
            return requireNonNull(markedIn).alternativeTo(taken, inboxRetention);
        } catch (SQLException e) {
            throw new RetryLater(DATABASE_RETRY_DELAY, reportDatabaseOutage(e));
        }
    }

    private void runTransaction(BusTransactions transactions, DefaultDelivery<T> delivery) throws Exception {
        progress = Progress.NOT_BEGUN;
        try {
            inTransaction(transactions, (transaction, inbox) -> {
                markedIn = inbox;
                var wanted = marker;
                if (wanted != null && !inbox.mark(transaction.connection(), wanted, inboxRetention)) {
                    progress = Progress.DUPLICATE;
                    throw new BusException("A duplicate, whose transaction is rolled back");
                }
                callHandler(delivery, transactions.connectionForApplication(transaction));
                if (wanted != null && subscription.ackMode() == AckMode.MANUAL && !delivery.isAcked()) {
                    progress = Progress.UNMARKED;
                }
                verifyAtCommit(transaction, inbox, wanted, progress != Progress.UNMARKED);
            });
        } catch (Exception e) {
            if (progress == Progress.NOT_BEGUN) {
                throw new RetryLater(DATABASE_RETRY_DELAY, reportDatabaseOutage(e));
            }
            if (progress != Progress.DUPLICATE) {
                throw e;
            }
        }
    }

    private void callHandler(DefaultDelivery<T> delivery, @Nullable Connection connection) throws Exception {
        progress = Progress.BEGUN;
        Object result = delivery.invokeHandler(connection);
        checkNotInterrupted();
        context.settler().reply(inbound.envelope(), subscription, result);
    }

    private void settle(Optional<Throwable> failure) {
        if (timeout.finishInTime()) {
            failure.ifPresentOrElse(this::failed, this::succeeded);
        }
    }

    private void succeeded() {
        if (progress == Progress.UNMARKED) {
            markAtManualAck();
        }
        if (subscription.ackMode() != AckMode.NONE) {
            inbound.ack();
        }
        if (progress != Progress.NOT_BEGUN) {
            record(progress == Progress.DUPLICATE ? Event.Kind.DUPLICATE : Event.Kind.HANDLED, inbound);
        }
    }

    private void markAtManualAck() {
        try {
            requireNonNull(markedIn).markInOwnTransaction(requireNonNull(marker), inboxRetention);
        } catch (SQLException e) {
            LOG.warn(
                    "Message {} is acked without a marker, so a duplicate would run",
                    inbound.envelope().id(),
                    e);
        }
    }

    /** Decides between dropping, postponing, dead-lettering and retrying with back-off. */
    private void failed(Throwable error) {
        if (abandoned.getAsBoolean()) {
            return;
        }
        String id = inbound.envelope().id();
        int attempt = inbound.failures() + 1;
        var causes = ErrorChain.causes(error);
        var later = causes.stream()
                .filter(RetryLater.class::isInstance)
                .map(RetryLater.class::cast)
                .findFirst();
        boolean skipsRetry = subscription.skipRetry().stream()
                .anyMatch(type -> causes.stream().anyMatch(type::isInstance));
        if (subscription.ackMode() == AckMode.NONE) {
            LOG.error("{} failed on message {}, which is dropped", subscription, id, LogSafe.error(error));
            context.settler().replyWithError(inbound.envelope(), subscription, error);
            record(Event.Kind.FAILED, inbound);
        } else if (later.isPresent()) {
            // The broker counts whole milliseconds, and must not be early.
            var wait = Duration.between(Instant.now(), later.get().time()).plusMillis(2);
            inbound.retry(wait.isNegative() ? Duration.ZERO : wait, ErrorChain.describe(later.get()), false);
            record(Event.Kind.POSTPONED, inbound);
        } else if (skipsRetry || attempt >= subscription.maxAttempts()) {
            deadLetter(error);
        } else {
            var wait = subscription.backOff().apply(attempt);
            LOG.warn(
                    "{} failed on message {} in attempt {}; the next is in {} ms",
                    subscription,
                    id,
                    attempt,
                    wait.toMillis(),
                    LogSafe.error(error));
            inbound.retry(wait, ErrorChain.describe(error), true);
            record(Event.Kind.FAILED, inbound);
        }
    }

    private void deadLetter(Throwable error) {
        context.settler().deadLetter(inbound, queues, subscription, marker, error, took());
    }
}
