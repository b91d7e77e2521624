package dev.waypost.engine.control;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.deadletter.Death;
import dev.waypost.engine.deadletter.Redrives;
import dev.waypost.engine.dispatch.Receipts;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.Exchange;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The control commands {@code route} and {@code redrive}. Their result depends on the present state, so they cannot
 * be part of a transaction.
 */
public final class ImmediateControl {
    private static final String ROUTE = "route";
    private static final String REDRIVE = "redrive";

    private final Router router;
    private final Receipts receipts;
    private final Settlements settlements;
    private final Shelf shelf;
    private final Redrives redrives;

    public ImmediateControl(Router router, Receipts receipts, Settlements settlements, Shelf shelf, Redrives redrives) {
        this.router = router;
        this.receipts = receipts;
        this.settlements = settlements;
        this.shelf = shelf;
        this.redrives = redrives;
    }

    public static boolean takes(Message message) {
        return message.routingKey().equals(ROUTE) || message.routingKey().equals(REDRIVE);
    }

    /** Null while the dead letter is being read from disk. Call again in a later round. */
    public @Nullable Event run(Channel sender, Message message) {
        if (sender.transaction() != null) {
            throw Refusal.preconditionFailed("'%s' cannot be part of a transaction".formatted(message.routingKey()));
        }
        Arguments headers = Arguments.ofHeaders(message.headers());
        if (message.routingKey().equals(ROUTE)) {
            sender.confirm(hasRoute(sender, headers, message));
        } else if (redrive(sender, text(headers, Receipts.HEADER))) {
            sender.confirm(true);
        } else {
            return null;
        }
        return Event.DONE;
    }

    /** Routes a message with the command's own headers, so that tag filters and headers exchanges apply. */
    private boolean hasRoute(Channel sender, Arguments headers, Message question) {
        String name = text(headers, "x-exchange");
        String routingKey = text(headers, "x-routing-key");
        if (routingKey.getBytes(StandardCharsets.UTF_8).length > Wire.MAX_SHORT_BYTES) {
            throw Refusal.preconditionFailed("the header 'x-routing-key' has at most 255 bytes");
        }
        sender.permission().requireOnExchange(Right.WRITE, name);
        Exchange exchange = sender.host().findExchange(name);
        return exchange != null
                && !router.route(
                                sender.host(),
                                exchange,
                                Message.of(name, routingKey, question.properties(), new byte[0]))
                        .isEmpty();
    }

    /** Returns false while the dead letter is being read from disk. A stale receipt does nothing. */
    private boolean redrive(Channel sender, String receipt) {
        var done = new AtomicBoolean(true);
        receipts.redeem(sender.host(), receipt, (holder, delivery) -> done.set(redrive(sender, holder, delivery)));
        return done.get();
    }

    private boolean redrive(Channel sender, Channel holder, Delivery delivery) {
        Queue from = delivery.queue();
        sender.permission().requireOnQueue(Right.READ, from.name());
        if (from.isDeleted()) {
            return true;
        }
        Message letter = shelf.take(
                from, delivery.place().entry(), () -> Stream.of(delivery.place().entry()));
        if (letter == null) {
            if (shelf.unreadable(from, delivery.place().entry()) != null) {
                throw Refusal.preconditionFailed("the message of this receipt is damaged on disk");
            }
            return false;
        }
        Death death = Death.of(letter);
        if (death == null) {
            throw Refusal.preconditionFailed("the message of this receipt is no dead letter");
        }
        sender.permission().requireOnQueue(Right.WRITE, death.queue());
        Queue target = redrives.targetWithRoom(from, letter);
        if (target == null) {
            throw Refusal.preconditionFailed(
                    "the queue '%s', which the message died in, is gone".formatted(death.queue()));
        }
        holder.unsettled().revoke(delivery);
        settlements.end(
                holder,
                List.of(delivery),
                (queue, place) -> redrives.move(queue, place, letter, target, sender.signature()));
        return true;
    }

    private static String text(Arguments headers, String name) {
        String value = headers.text(name);
        if (value == null) {
            throw Control.missing(name);
        }
        return value;
    }
}
