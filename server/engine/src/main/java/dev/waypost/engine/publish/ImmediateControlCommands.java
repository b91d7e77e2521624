package dev.waypost.engine.publish;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.delivery.AckHandler;
import dev.waypost.engine.delivery.DeliveryReceipts;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.deadletter.Redriver;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.store.index.IndexEntry;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The control commands "route" and "redrive". Their result depends on the present state, so they cannot
 * be part of a transaction.
 */
public record ImmediateControlCommands(
        EngineContext context, DeliveryReceipts receipts, AckHandler ackHandler, Redriver redriver) {
    private static final String ROUTE = "route";
    private static final String REDRIVE = "redrive";

    static boolean handles(Message message) {
        return message.routingKey().equals(ROUTE) || message.routingKey().equals(REDRIVE);
    }

    /** Null while the dead letter is being read from disk. Call again in a later round. */
    @Nullable
    Event run(Channel sender, Message message) {
        if (sender.transaction() != null) {
            throw Refusal.preconditionFailed("'%s' cannot be part of a transaction".formatted(message.routingKey()));
        }
        ArgumentReader headers = ArgumentReader.ofHeaders(message.headers());
        if (message.routingKey().equals(ROUTE)) {
            sender.confirm(hasRoute(sender, headers, message));
        } else if (redrive(sender, text(headers, Event.RECEIPT_HEADER))) {
            sender.confirm(true);
        } else {
            return null;
        }
        return Event.DONE;
    }

    /** Routes a message with the command's own headers, so that tag filters and headers exchanges apply. */
    private boolean hasRoute(Channel sender, ArgumentReader headers, Message question) {
        String name = text(headers, "x-exchange");
        String routingKey = text(headers, "x-routing-key");
        if (routingKey.getBytes(StandardCharsets.UTF_8).length > WireStrings.MAX_SHORT_BYTES) {
            throw Refusal.preconditionFailed("the header 'x-routing-key' has at most 255 bytes");
        }
        sender.permission().requireOnExchange(AccessRight.WRITE, name);
        Exchange exchange = sender.host().findExchange(name);
        Message probe = Message.of(name, routingKey, question.properties(), new byte[0]);
        return exchange != null
                && !context.router.route(sender.host(), exchange, probe).isEmpty();
    }

    /** Returns false while the dead letter is being read from disk. A stale receipt does nothing. */
    private boolean redrive(Channel sender, String receipt) {
        var done = new AtomicBoolean(true);
        receipts.withDelivery(
                sender.host(), receipt, (holder, delivery) -> done.set(redrive(sender, holder, delivery)));
        return done.get();
    }

    private boolean redrive(Channel sender, Channel holder, Delivery delivery) {
        Queue from = delivery.queue();
        sender.permission().requireOnQueue(AccessRight.READ, from.name());
        if (from.isDeleted()) {
            return true;
        }
        IndexEntry entry = delivery.queued().entry();
        Message letter = context.messageStore.read(from, entry, () -> Stream.of(entry));
        if (letter == null) {
            if (context.messageStore.unreadable(from, entry) != null) {
                throw Refusal.preconditionFailed("the message of this receipt is damaged on disk");
            }
            return false;
        }
        LastDeath death = LastDeath.of(letter);
        if (death == null) {
            throw Refusal.preconditionFailed("the message of this receipt is no dead letter");
        }
        sender.permission().requireOnQueue(AccessRight.WRITE, death.queue());
        Queue target = redriver.targetWithRoom(from, letter);
        if (target == null) {
            throw Refusal.preconditionFailed(
                    "the queue '%s', which the message died in, is gone".formatted(death.queue()));
        }
        holder.revoke(delivery);
        ackHandler.finish(
                holder,
                List.of(delivery),
                (queue, queued) -> redriver.move(queue, queued, letter, target, sender.actorRef()));
        return true;
    }

    private static String text(ArgumentReader headers, String name) {
        return ControlExchange.required(name, headers.text(name));
    }
}
