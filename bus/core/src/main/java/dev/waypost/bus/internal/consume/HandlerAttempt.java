package dev.waypost.bus.internal.consume;

import dev.waypost.bus.Event;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.internal.input.ErrorChain;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.store.inbox.Inbox;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.store.inbox.MarkerCommitCheck;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.jdbc.Transaction;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a handler, on one message or on a batch: the timeout, the transaction and the handling of failures that
 * both kinds share. A handler thread creates and runs it; only {@link #enforceTimeout} is called by another thread.
 */
abstract sealed class HandlerAttempt<T> permits SingleAttempt, BatchAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(HandlerAttempt.class);
    static final Duration DATABASE_RETRY_DELAY = Duration.ofSeconds(1);

    final AttemptContext context;
    final GroupQueues queues;
    final SubscriptionSpec<T> subscription;
    final Duration inboxRetention;
    final HandlerTimeout timeout;
    /** True once the shutdown has given up waiting for handlers. */
    final BooleanSupplier abandoned;

    private final long startNanos = System.nanoTime();
    private @Nullable Throwable failure;
    private boolean committed;

    interface TransactionWork {
        void run(Transaction transaction, Inbox inbox) throws Exception;
    }

    HandlerAttempt(
            AttemptContext context, GroupQueues queues, SubscriptionSpec<T> subscription, BooleanSupplier abandoned) {
        this.context = context;
        this.queues = queues;
        this.subscription = subscription;
        this.abandoned = abandoned;
        this.inboxRetention = Objects.requireNonNullElse(subscription.inboxRetention(), context.inboxRetention());
        this.timeout = new HandlerTimeout(Objects.requireNonNullElse(subscription.timeout(), context.handlerTimeout()));
    }

    abstract void run();

    /** If the time is up, interrupts the handler and settles its messages. */
    abstract void enforceTimeout();

    /** What the log calls the message or the batch. */
    abstract String subject();

    /**
     * Runs the interceptors with the handler inside, and returns the attempt's failure. An exception that comes after
     * the commit is only logged, since the handler's work is done.
     */
    final Optional<Throwable> runChain(Interceptor.Next chain) {
        try {
            chain.proceed();
        } catch (Throwable e) {
            failure = e;
        }
        timeout.detachThread();
        // An interrupt has done its work by now, and would only keep the broker from being told.
        Thread.interrupted();
        if (failure != null && committed) {
            LOG.error(
                    "{} has handled {}, but something failed after the commit",
                    subscription,
                    subject(),
                    LogSafe.error(failure));
            return Optional.empty();
        }
        return Optional.ofNullable(failure);
    }

    /** Runs the work inside a message's interceptors. Its failure counts even if an interceptor swallows it. */
    final void intercept(DefaultDelivery<T> delivery, Interceptor.Next work) throws Exception {
        delivery.intercept(context.interceptors(), () -> {
            try {
                failure = null;
                work.proceed();
            } catch (Throwable e) {
                failure = e;
                throw e;
            }
        });
    }

    /** Runs the work in a new transaction, whose connection is aborted if the timeout expires. */
    final void inTransaction(BusTransactions transactions, TransactionWork work) throws Exception {
        transactions.forHandler(subscription.transactions(), transaction -> {
            timeout.setConnection(transaction.connection());
            try {
                work.run(transaction, transactions.inboxOf(transaction));
            } finally {
                timeout.setConnection(null);
            }
        });
    }

    /** Keeps a handler that has swallowed its interrupt from committing. */
    final void checkNotInterrupted() throws InterruptedException {
        if (Thread.interrupted() || abandoned.getAsBoolean() || timeout.hasExpired()) {
            throw new InterruptedException("The handler was interrupted");
        }
    }

    final void verifyAtCommit(Transaction transaction, Inbox inbox, @Nullable InboxMarker marker, boolean keepsMarker) {
        String row = marker == null ? null : marker.row();
        var check = new MarkerCommitCheck(inbox, transaction.connection(), row, keepsMarker, () -> committed = true);
        transaction.participant(check, () -> check);
    }

    /** Logs an outage, and returns the error for the retry. No message is to blame, so that must use up no attempt. */
    final String reportDatabaseOutage(Throwable cause) {
        String reason = ErrorChain.describe(cause);
        LOG.warn("{} cannot begin a transaction: {}", subscription, reason);
        return "The database is unavailable: " + reason;
    }

    final void record(Event.Kind kind, InboundMessage inbound) {
        context.settler().record(kind, inbound.envelope(), queues.group(), took());
    }

    final Duration took() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
