package dev.waypost.engine.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.TransactionOutcome;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.delivery.AckHandler;
import dev.waypost.engine.delivery.DeliveryReceipts;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.feature.twophase.PrepareHeaders;
import dev.waypost.engine.feature.twophase.TwoPhaseCoordinator;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Transaction;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The commands of the control exchange: retry, dead, touch, cancel, commit and rollback. Parsing a command checks
 * it and returns its action, which runs at once or when the channel's transaction commits.
 */
public record ControlExchange(
        EngineContext context,
        DeliveryReceipts receipts,
        AckHandler ackHandler,
        RetryScheduler retries,
        KeyOrdering keys,
        DelayedMessages delays,
        TwoPhaseCoordinator twoPhase) {
    private static final String ERROR = "x-error";
    private static final String MESSAGE_ID = "x-message-id";
    private static final int MAX_ERROR_BYTES = 2048;

    Runnable parse(Channel sender, Message message) {
        ArgumentReader headers = ArgumentReader.ofHeaders(message.headers());
        return switch (message.routingKey()) {
            case "retry" -> onReceipt(sender, headers, retry(headers));
            case "dead" -> onReceipt(sender, headers, dead(headers));
            case "touch" -> onReceipt(sender, headers, this::touch);
            case "cancel" -> cancel(sender, required(MESSAGE_ID, headers.identifier(MESSAGE_ID)));
            case "commit" -> decide(sender, headers, TransactionOutcome.COMMITTED);
            case "rollback" -> decide(sender, headers, TransactionOutcome.ROLLED_BACK);
            default ->
                throw Refusal.preconditionFailed(
                        "%s has no routing key '%s': it takes retry, dead, touch, redrive, route, cancel, commit and rollback"
                                .formatted(ExchangeDeclaration.CONTROL, message.routingKey()));
        };
    }

    /** Cancels the id on every exchange that the sender may publish to. */
    private Runnable cancel(Channel sender, byte[] messageId) {
        Permission permission = sender.permission();
        permission.requireWriteOnAny(
                sender.host().exchangeNames(), ExchangeDeclaration.CONTROL, context.time.nanoClock());
        long hostId = sender.host().id();
        delays.checkRoomToCancel(hostId, delays.idsPerCancellation(hostId));
        Transaction transaction = sender.transaction();
        if (transaction != null) {
            transaction.preconditions().add(() -> {
                int idCount = delays.idsPerCancellation(hostId);
                transaction.countOperations(idCount - 1L);
                delays.checkRoomToCancel(hostId, transaction.addNewIds(idCount));
            });
        }
        Predicate<String> writable = exchange -> permission.allows(AccessRight.WRITE, exchange);
        return () -> delays.cancel(hostId, messageId, writable, sender.actorRef());
    }

    private Runnable decide(Channel sender, ArgumentReader headers, TransactionOutcome outcome) {
        return twoPhase.decision(sender, required(PrepareHeaders.ID, PrepareHeaders.idIn(headers)), outcome);
    }

    private BiConsumer<Channel, Delivery> retry(ArgumentReader headers) {
        Delay delay = Delay.of(headers, false, context.clock.nowMillis(), context.limits.maxDelayMillis());
        boolean timed = headers.has(Delay.IN) || headers.has(Delay.AT);
        boolean counts = !headers.has("x-counts") || headers.flag("x-counts");
        MoveReason reason = new MoveReason(MoveCause.RETRY_ASKED, error(headers));
        return settle((queue, queued) -> retries.retry(
                queue,
                counts ? queued.failed(false) : queued,
                reason,
                timed ? OptionalLong.of(context.clock.endOf(delay)) : OptionalLong.empty()));
    }

    private BiConsumer<Channel, Delivery> dead(ArgumentReader headers) {
        String error = error(headers);
        boolean holdsKey = headers.flag("x-hold-key");
        return settle((queue, queued) -> {
            if (holdsKey) {
                keys.holdWhenDead(queue, queued);
            }
            retries.deadLetter(queue, queued, error);
        });
    }

    private void touch(Channel channel, Delivery delivery) {
        channel.unacked().restartTimeout(delivery, context.clock.steadyMillis());
    }

    private BiConsumer<Channel, Delivery> settle(BiConsumer<Queue, QueuedMessage> outcome) {
        return (channel, delivery) -> {
            channel.revoke(delivery);
            ackHandler.finish(channel, List.of(delivery), outcome);
        };
    }

    private Runnable onReceipt(Channel sender, ArgumentReader headers, BiConsumer<Channel, Delivery> action) {
        String receipt = new String(required(Event.RECEIPT_HEADER, headers.identifier(Event.RECEIPT_HEADER)), UTF_8);
        receipts.withDelivery(
                sender.host(),
                receipt,
                (channel, delivery) -> sender.permission()
                        .requireOnQueue(AccessRight.READ, delivery.queue().name()));
        return () -> receipts.withDelivery(sender.host(), receipt, action);
    }

    /** A long stack trace is truncated, not refused: losing the command would be worse than losing the last lines. */
    private static String error(ArgumentReader headers) {
        return WireStrings.truncate(Objects.requireNonNullElse(headers.text(ERROR), ""), MAX_ERROR_BYTES);
    }

    static <T> T required(String header, @Nullable T value) {
        if (value == null) {
            throw Refusal.preconditionFailed(
                    "this message to %s needs the header '%s'".formatted(ExchangeDeclaration.CONTROL, header));
        }
        return value;
    }
}
