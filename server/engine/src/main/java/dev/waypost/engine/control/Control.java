package dev.waypost.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.Right;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.dispatch.Receipts;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.retry.Retries;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.twophase.Outcome;
import dev.waypost.engine.twophase.Prepare;
import dev.waypost.engine.twophase.TwoPhase;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * The commands of the control exchange: retry, dead, touch, cancel, commit and rollback. Parsing a command checks
 * it and returns its action, which runs at once or when the channel's transaction commits.
 */
public final class Control {
    private static final String ERROR = "x-error";
    private static final int MAX_ERROR_BYTES = 2048;

    private final Receipts receipts;
    private final Settlements settlements;
    private final Retries retries;
    private final OrderKeys keys;
    private final Delays delays;
    private final TwoPhase twoPhase;
    private final Schedule schedule;
    private final long maxDelayMillis;

    public Control(
            Receipts receipts,
            Settlements settlements,
            Retries retries,
            OrderKeys keys,
            Delays delays,
            TwoPhase twoPhase,
            Schedule schedule,
            long maxDelayMillis) {
        this.receipts = receipts;
        this.settlements = settlements;
        this.retries = retries;
        this.keys = keys;
        this.delays = delays;
        this.twoPhase = twoPhase;
        this.schedule = schedule;
        this.maxDelayMillis = maxDelayMillis;
    }

    public Runnable read(Channel sender, Message message) {
        Arguments headers = Arguments.ofHeaders(message.headers());
        return switch (message.routingKey()) {
            case "retry" -> onReceipt(sender, headers, retry(headers));
            case "dead" -> onReceipt(sender, headers, dead(headers));
            case "touch" ->
                onReceipt(
                        sender,
                        headers,
                        (channel, delivery) -> channel.unsettled().restartTimeout(delivery, schedule.steadyMillis()));
            case "cancel" -> cancel(sender, required(headers, "x-message-id"));
            case "commit" -> decide(sender, headers, Outcome.COMMITTED);
            case "rollback" -> decide(sender, headers, Outcome.ROLLED_BACK);
            default ->
                throw Refusal.preconditionFailed(
                        "%s has no routing key '%s': it takes retry, dead, touch, redrive, route, cancel, commit and rollback"
                                .formatted(Exchange.CONTROL, message.routingKey()));
        };
    }

    /** Cancels the id on every exchange that the sender may publish to. */
    private Runnable cancel(Channel sender, byte[] messageId) {
        Permission permission = sender.permission();
        permission.requireWriteOnAny(sender.host().exchangeNames(), Exchange.CONTROL);
        long hostId = sender.host().id();
        delays.checkRoomToCancel(hostId, delays.idsPerCancellation(hostId));
        Transaction transaction = sender.transaction();
        if (transaction != null) {
            transaction.conditions().add(() -> {
                int idCount = delays.idsPerCancellation(hostId);
                transaction.countOperations(idCount - 1L);
                delays.checkRoomToCancel(hostId, transaction.growRemembered(idCount));
            });
        }
        Predicate<String> writable = exchange -> permission.allows(Right.WRITE, exchange);
        return () -> delays.cancel(hostId, messageId, writable, sender.signature());
    }

    private Runnable decide(Channel sender, Arguments headers, Outcome outcome) {
        String id = Prepare.idIn(headers);
        if (id == null) {
            throw missing(Prepare.ID);
        }
        return twoPhase.decision(sender, id, outcome);
    }

    private BiConsumer<Channel, Delivery> retry(Arguments headers) {
        Delay delay = Delay.of(headers, false, schedule.nowMillis(), maxDelayMillis);
        boolean timed = headers.has(Delay.IN) || headers.has(Delay.AT);
        boolean counts = !headers.has("x-counts") || headers.flag("x-counts");
        Reason reason = new Reason(Cause.RETRY_ASKED, error(headers));
        return settle((queue, place) -> retries.retry(
                queue,
                counts ? place.failed(false) : place,
                reason,
                timed ? OptionalLong.of(delay.dueAtMillis(schedule)) : OptionalLong.empty()));
    }

    private BiConsumer<Channel, Delivery> dead(Arguments headers) {
        String error = error(headers);
        boolean holdsKey = headers.flag("x-hold-key");
        return settle((queue, place) -> {
            if (holdsKey) {
                keys.holdWhenDead(queue, place);
            }
            retries.exhaust(queue, place, error);
        });
    }

    private BiConsumer<Channel, Delivery> settle(BiConsumer<Queue, Place> outcome) {
        return (channel, delivery) -> {
            channel.unsettled().revoke(delivery);
            settlements.end(channel, List.of(delivery), outcome);
        };
    }

    private Runnable onReceipt(Channel sender, Arguments headers, BiConsumer<Channel, Delivery> action) {
        String receipt = new String(required(headers, Receipts.HEADER), UTF_8);
        receipts.redeem(
                sender.host(),
                receipt,
                (channel, delivery) -> sender.permission()
                        .requireOnQueue(Right.READ, delivery.queue().name()));
        return () -> receipts.redeem(sender.host(), receipt, action);
    }

    /** A long stack trace is truncated, not refused: losing the command would be worse than losing the last lines. */
    private static String error(Arguments headers) {
        return Wire.cut(Objects.requireNonNullElse(headers.text(ERROR), ""), MAX_ERROR_BYTES);
    }

    private static byte[] required(Arguments headers, String name) {
        byte[] value = headers.identifier(name);
        if (value == null) {
            throw missing(name);
        }
        return value;
    }

    static Refusal missing(String header) {
        return Refusal.preconditionFailed(
                "this message to %s needs the header '%s'".formatted(Exchange.CONTROL, header));
    }
}
