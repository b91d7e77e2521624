package dev.waypost.bus.internal.consume;

import dev.waypost.bus.Event;
import dev.waypost.bus.internal.input.ErrorChain;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.store.inbox.InboxMarker;
import dev.waypost.bus.internal.transport.InboundMessage;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a batch handler: one transaction, with an inbox marker for each message. A batch that fails is split and
 * run again, so only a {@link SingleAttempt} ever blames a message or dead-letters it.
 */
final class BatchAttempt<T> extends HandlerAttempt<T> {
    private static final Logger LOG = LoggerFactory.getLogger(BatchAttempt.class);

    private final List<InboundMessage> messages;
    private List<List<InboundMessage>> remainder = List.of();
    private boolean databaseUnavailable;

    BatchAttempt(
            AttemptContext context,
            GroupQueues queues,
            SubscriptionSpec<T> subscription,
            BooleanSupplier abandoned,
            List<InboundMessage> messages) {
        super(context, queues, subscription, abandoned);
        this.messages = messages;
    }

    /** The smaller batches that this one was split into, and that are still to run. */
    List<List<InboundMessage>> remainder() {
        return remainder;
    }

    @Override
    String subject() {
        return "a batch";
    }

    /** The timeout counts as a failure, so that each message comes back alone. None is dead-lettered for it. */
    @Override
    void enforceTimeout() {
        timeout.expire().ifPresent(error -> {
            LOG.warn("{} timed out on a batch of {}", subscription, messages.size(), error);
            retryAll(Duration.ZERO, ErrorChain.describe(error), true);
        });
    }

    @Override
    void run() {
        var deliveries = new ArrayList<DefaultDelivery<T>>();
        var batches = new LinkedHashMap<Object, List<InboundMessage>>();
        for (var inbound : messages) {
            batches.computeIfAbsent(read(inbound, deliveries), absent -> new ArrayList<>())
                    .add(inbound);
        }
        if (batches.size() > 1) {
            if (timeout.finishInTime()) {
                remainder = List.copyOf(batches.values());
            }
            return;
        }
        var handled = new ArrayList<DefaultDelivery<T>>();
        var failure = runChain(() -> interceptFrom(0, deliveries, handled));
        if (timeout.finishInTime()) {
            failure.ifPresentOrElse(this::failed, () -> succeeded(handled));
        }
    }

    /**
     * Adds the message to the deliveries, and returns the value that messages of one batch must share. A message that
     * has failed before, or cannot be read, gets a value of its own, and so runs alone.
     */
    private Object read(InboundMessage inbound, List<DefaultDelivery<T>> deliveries) {
        if (inbound.failures() > 0) {
            return inbound;
        }
        try {
            var decoder = context.decoder();
            var delivery = new DefaultDelivery<>(decoder, subscription, inbound, decoder.unwrap(inbound.envelope()));
            var batchContexts = context.interceptors().stream()
                    .map(it -> it.batchContext(delivery))
                    .toList();
            deliveries.add(delivery);
            return batchContexts;
        } catch (RuntimeException | Error e) {
            return inbound;
        }
    }

    /**
     * Each message's interceptors wrap those of the next, so all are around the transaction. A message is admitted to
     * the batch unless one of its interceptors skips it.
     */
    private void interceptFrom(int index, List<DefaultDelivery<T>> deliveries, List<DefaultDelivery<T>> admitted)
            throws Exception {
        for (int i = index; i < deliveries.size(); i++) {
            var delivery = deliveries.get(i);
            int next = i + 1;
            int before = admitted.size();
            intercept(delivery, () -> {
                admitted.subList(before, admitted.size()).clear();
                admitted.add(delivery);
                interceptFrom(next, deliveries, admitted);
            });
            if (admitted.size() > before) {
                return;
            }
        }
        if (!admitted.isEmpty()) {
            handle(admitted);
        }
    }

    private void handle(List<DefaultDelivery<T>> deliveries) throws Exception {
        var transactions = context.transactions();
        if (transactions == null) {
            callHandler(deliveries, null);
            return;
        }
        List<InboxMarker> markers = inboxRetention.isZero()
                ? List.of()
                : deliveries.stream().map(it -> it.marker(queues.queue())).toList();
        databaseUnavailable = true;
        inTransaction(transactions, (transaction, inbox) -> {
            databaseUnavailable = false;
            inbox.markAll(transaction.connection(), markers, inboxRetention);
            callHandler(deliveries, transactions.connectionForApplication(transaction));
            verifyAtCommit(transaction, inbox, markers.isEmpty() ? null : markers.get(0), true);
        });
    }

    private void callHandler(List<DefaultDelivery<T>> deliveries, @Nullable Connection connection) throws Exception {
        deliveries.forEach(it -> it.setConnection(connection));
        try {
            Objects.requireNonNull(subscription.batch()).handler().handle(List.copyOf(deliveries));
        } finally {
            deliveries.forEach(it -> it.setConnection(null));
        }
        checkNotInterrupted();
    }

    private void succeeded(List<DefaultDelivery<T>> handled) {
        messages.forEach(InboundMessage::ack);
        var took = took();
        handled.forEach(
                it -> context.settler().record(Event.Kind.HANDLED, it.inbound().envelope(), queues.group(), took));
    }

    private void failed(Throwable failure) {
        if (databaseUnavailable) {
            retryAll(DATABASE_RETRY_DELAY, reportDatabaseOutage(failure), false);
            return;
        }
        LOG.info(
                "{} halves a batch of {} after {}",
                subscription,
                messages.size(),
                LogSafe.text(ErrorChain.describe(failure)));
        int half = messages.size() / 2;
        remainder = List.of(messages.subList(0, half), messages.subList(half, messages.size()));
    }

    private void retryAll(Duration wait, String error, boolean countsAsFailure) {
        messages.forEach(
                it -> DeliverySettler.settleOrRetry(List.of(it), () -> it.retry(wait, error, countsAsFailure)));
    }
}
