package dev.waypost.engine.publish;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.delivery.AckHandler;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Transaction;
import dev.waypost.store.segment.Extent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Handles publishes and acks: at once on a plain channel, and at {@code tx.commit} on a transactional one. */
public record PublishAndAckRequests(
        EngineContext context,
        PublishRouter publishRouter,
        PublishHandler publishHandler,
        TransactionalPublisher transactionalPublisher,
        ControlExchange control,
        ImmediateControlCommands immediateControl,
        AckHandler ackHandler,
        QueueLengthLimit lengthLimit) {
    public Event select(Channel channel) {
        if (channel.isConfirming()) {
            throw Refusal.preconditionFailed("cannot switch from confirm to tx mode");
        }
        if (channel.transaction() == null) {
            begin(channel, context.staging.newStage());
        }
        return Event.DONE;
    }

    /** Null while it is not known whether a queue has room. Call again in a later round. */
    public @Nullable Event publish(Channel channel, Request.Publish publish) {
        List<Extent> parts = context.staging.blobsIn(channel.uploadStage());
        if (parts.isEmpty()) {
            return publishWhole(channel, publish);
        }
        Event done = publishWhole(
                channel,
                new Request.Publish(publish.message().splitInto(parts), publish.mandatory(), publish.targets()));
        if (done != null) {
            context.staging.release(channel.uploadStage());
        }
        return done;
    }

    /** As {@link #publish}, for a message that has its body. What the channel has uploaded is left for the next. */
    public @Nullable Event publishWhole(Channel channel, Request.Publish publish) {
        RoutedPublish routed = publishRouter.route(channel, publish);
        if (routed == null) {
            return null;
        }
        Transaction transaction = channel.transaction();
        if (publish.message().exchange().equals(ExchangeDeclaration.CONTROL)) {
            if (ImmediateControlCommands.handles(publish.message())) {
                return immediateControl.run(channel, publish.message());
            }
            control(channel, publish.message());
        } else if (transaction == null) {
            publishHandler.publish(
                    channel,
                    routed,
                    publish.targets() == null || publish.targets().isFirst());
        } else {
            transactionalPublisher.stage(channel, transaction, routed);
        }
        if (transaction != null) {
            channel.connection().recorder().addedToTransaction(channel, publish);
        }
        return Event.DONE;
    }

    public Event settle(Channel channel, Request.Settle settle) {
        List<Delivery> deliveries = channel.connection().isMultiplexed()
                ? channel.unacked().takeIfPresent(settle.deliveryTag(), settle.multiple())
                : channel.unacked().take(settle.deliveryTag(), settle.multiple());
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            ackHandler.settleInTurns(channel, deliveries, settle.ackType());
        } else if (!deliveries.isEmpty()) {
            transaction.pendingAcks().addAll(deliveries);
            transaction.countOperations(deliveries.size());
            long lastTag = deliveries.get(deliveries.size() - 1).tag();
            channel.connection()
                    .recorder()
                    .addedToTransaction(channel, new Request.Settle(lastTag, settle.multiple(), settle.ackType()));
            transaction
                    .commitSteps()
                    .add(() ->
                            ackHandler.settle(channel, channel.unacked().takeRemaining(deliveries), settle.ackType()));
        }
        return Event.DONE;
    }

    /** Null while it is not known whether a queue has room. Call again in a later round. */
    public @Nullable Event commit(Channel channel) {
        Transaction transaction = require(channel);
        if (transaction.loads().entrySet().stream()
                .anyMatch(load -> mustWaitForExpiry(load.getKey(), load.getValue()))) {
            return null;
        }
        transaction.loads().forEach(PublishAndAckRequests::refuseIfFull);
        transactionalPublisher.checkRoom(transaction);
        transaction.preconditions().forEach(Runnable::run);
        // A control command that came before the ack has to find its delivery still unacked.
        transaction.pendingAcks().forEach(channel.unacked()::add);
        transaction.commitSteps().forEach(Runnable::run);
        return restart(channel, transaction);
    }

    /** Deliveries that the transaction had settled are unacked again, and stay with the client. */
    public Event rollBack(Channel channel) {
        Transaction transaction = require(channel);
        transaction.pendingAcks().forEach(channel.unacked()::add);
        return restart(channel, transaction);
    }

    private void control(Channel channel, Message message) {
        Runnable action = control.parse(channel, message);
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            action.run();
            channel.confirm(true);
        } else {
            transaction.countPublish(message, 1, true);
            transaction.commitSteps().add(action);
        }
    }

    private boolean mustWaitForExpiry(Queue queue, Transaction.Load load) {
        return !queue.isDeleted() && lengthLimit.mustWaitForExpiry(queue, load.messages(), load.bytes());
    }

    /** RabbitMQ commits the rest here, acks included, which loses a message that the client was forwarding. */
    private static void refuseIfFull(Queue queue, Transaction.Load load) {
        if (!queue.isDeleted() && QueueLengthLimit.rejects(queue, load.messages(), load.bytes())) {
            throw Refusal.preconditionFailed(
                    "partial tx completion refused: %s is full, so nothing was committed".formatted(queue.resource()));
        }
    }

    private Event restart(Channel channel, Transaction transaction) {
        context.staging.release(transaction.stage());
        transaction.end();
        channel.connection().recorder().transactionEnded(channel);
        begin(channel, transaction.stage());
        return Event.DONE;
    }

    private void begin(Channel channel, long stage) {
        channel.setTransaction(new Transaction(
                stage, context.transactionLimits, channel.connection().account()));
    }

    private static Transaction require(Channel channel) {
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            throw Refusal.preconditionFailed("channel is not transactional");
        }
        return transaction;
    }
}
