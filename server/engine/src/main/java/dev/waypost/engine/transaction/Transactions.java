package dev.waypost.engine.transaction;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.control.Control;
import dev.waypost.engine.control.ImmediateControl;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.publish.Intake;
import dev.waypost.engine.publish.Publisher;
import dev.waypost.engine.publish.Routed;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.session.TransactionLimits;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Exchange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Handles publishes and acks: at once on a plain channel, and at {@code tx.commit} on a transactional one. */
public final class Transactions {
    private final Intake intake;
    private final Publisher publisher;
    private final HeldPublishes heldPublishes;
    private final Control control;
    private final ImmediateControl immediateControl;
    private final Settlements settlements;
    private final Staging staging;
    private final LengthLimit lengthLimit;
    private final TransactionLimits limits;

    public Transactions(
            Intake intake,
            Publisher publisher,
            HeldPublishes heldPublishes,
            Control control,
            ImmediateControl immediateControl,
            Settlements settlements,
            Staging staging,
            LengthLimit lengthLimit,
            TransactionLimits limits) {
        this.intake = intake;
        this.publisher = publisher;
        this.heldPublishes = heldPublishes;
        this.control = control;
        this.immediateControl = immediateControl;
        this.settlements = settlements;
        this.staging = staging;
        this.lengthLimit = lengthLimit;
        this.limits = limits;
    }

    public Event select(Channel channel) {
        if (channel.isConfirming()) {
            throw Refusal.preconditionFailed("cannot switch from confirm to tx mode");
        }
        if (channel.transaction() == null) {
            begin(channel, staging.newStage());
        }
        return Event.DONE;
    }

    /** Null while it is not known whether a queue has room. Call again in a later round. */
    public @Nullable Event publish(Channel channel, Request.Publish publish) {
        Routed routed = intake.route(channel, publish);
        if (routed == null) {
            return null;
        }
        Transaction transaction = channel.transaction();
        if (publish.message().exchange().equals(Exchange.CONTROL)) {
            if (ImmediateControl.takes(publish.message())) {
                return immediateControl.run(channel, publish.message());
            }
            control(channel, publish.message());
        } else if (transaction == null) {
            publisher.publish(channel, routed);
        } else {
            heldPublishes.hold(channel, transaction, routed);
        }
        return Event.DONE;
    }

    public Event settle(Channel channel, Request.Settle settle) {
        List<Delivery> deliveries = channel.unsettled().take(settle.deliveryTag(), settle.multiple());
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            settlements.settleInTurns(channel, deliveries, settle.verdict());
        } else if (!deliveries.isEmpty()) {
            transaction.held().addAll(deliveries);
            transaction.countOperations(deliveries.size());
            transaction
                    .steps()
                    .add(() -> settlements.settle(
                            channel, channel.unsettled().takeRemaining(deliveries), settle.verdict()));
        }
        return Event.DONE;
    }

    /** Null while it is not known whether a queue has room. Call again in a later round. */
    public @Nullable Event commit(Channel channel) {
        Transaction transaction = require(channel);
        if (transaction.loads().entrySet().stream().anyMatch(load -> postpones(load.getKey(), load.getValue()))) {
            return null;
        }
        transaction.loads().forEach(Transactions::refuseIfFull);
        heldPublishes.checkRoom(transaction);
        transaction.conditions().forEach(Runnable::run);
        // A control command that came before the ack has to find its delivery still unacked.
        transaction.held().forEach(channel.unsettled()::add);
        transaction.steps().forEach(Runnable::run);
        return restart(channel, transaction);
    }

    /** Deliveries that the transaction had settled are unacked again, and stay with the client. */
    public Event rollBack(Channel channel) {
        Transaction transaction = require(channel);
        transaction.held().forEach(channel.unsettled()::add);
        return restart(channel, transaction);
    }

    private void control(Channel channel, Message message) {
        Runnable action = control.read(channel, message);
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            action.run();
            channel.confirm(true);
        } else {
            transaction.countPublish(message, 1, true);
            transaction.steps().add(action);
        }
    }

    private boolean postpones(Queue queue, Transaction.Load load) {
        return !queue.isDeleted() && lengthLimit.postpones(queue, load.messages(), load.bytes());
    }

    /** RabbitMQ commits the rest here, acks included, which loses a message that the client was forwarding. */
    private static void refuseIfFull(Queue queue, Transaction.Load load) {
        if (!queue.isDeleted() && LengthLimit.rejects(queue, load.messages(), load.bytes())) {
            throw Refusal.preconditionFailed(
                    "partial tx completion refused: %s is full, so nothing was committed".formatted(queue.resource()));
        }
    }

    private Event restart(Channel channel, Transaction transaction) {
        staging.release(transaction.stage());
        transaction.end();
        begin(channel, transaction.stage());
        return Event.DONE;
    }

    private void begin(Channel channel, long stage) {
        channel.setTransaction(
                new Transaction(stage, limits, channel.connection().account()));
    }

    private static Transaction require(Channel channel) {
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            throw Refusal.preconditionFailed("channel is not transactional");
        }
        return transaction;
    }
}
