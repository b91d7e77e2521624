package dev.waypost.engine.transaction;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.publish.Publisher;
import dev.waypost.engine.publish.Routed;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Transaction;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.staging.Staging;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Passes publishes and verdicts on at once, or, on a transactional channel, holds them until it commits. */
public final class Transactions {
    /** What a held publish is counted as beyond its own bytes, for the memory that it takes until the commit. */
    private static final int OVERHEAD_BYTES = 512;

    private final Publisher publisher;
    private final Settlements settlements;
    private final Queues queues;
    private final Shelf shelf;
    private final Staging staging;
    private final Schedule schedule;
    private final long maxBytes;

    public Transactions(
            Publisher publisher,
            Settlements settlements,
            Queues queues,
            Shelf shelf,
            Staging staging,
            Schedule schedule,
            long maxBytes) {
        this.publisher = publisher;
        this.settlements = settlements;
        this.queues = queues;
        this.shelf = shelf;
        this.staging = staging;
        this.schedule = schedule;
        this.maxBytes = maxBytes;
    }

    public Event select(Channel channel) {
        if (channel.isConfirming()) {
            throw Refusal.preconditionFailed("cannot switch from confirm to tx mode");
        }
        if (channel.transaction() == null) {
            channel.setTransaction(new Transaction(staging.newStage()));
        }
        return Event.DONE;
    }

    public Event publish(Channel channel, Request.Publish publish) {
        Routed routed = publisher.route(channel, publish);
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            publisher.publish(channel, routed);
        } else {
            hold(channel, transaction, routed);
        }
        return Event.DONE;
    }

    public Event settle(Channel channel, Request.Settle settle) {
        List<Delivery> deliveries = channel.unsettled().take(settle.deliveryTag(), settle.multiple());
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            settlements.settle(channel, deliveries, settle.verdict());
        } else {
            transaction.settlements().add(new Transaction.Settlement(deliveries, settle.verdict()));
        }
        return Event.DONE;
    }

    public Event commit(Channel channel) {
        Transaction transaction = require(channel);
        refuseIfAnyQueueIsFull(transaction);
        for (Transaction.Publish publish : transaction.publishes()) {
            for (Queue queue : publish.queues()) {
                if (!queue.isDeleted()) {
                    publish.arrival().enter(queue, queues, schedule.nowMillis());
                }
            }
        }
        transaction.notices().forEach(Runnable::run);
        transaction.settlements().forEach(held -> settlements.settle(channel, held.deliveries(), held.verdict()));
        return restart(channel, transaction);
    }

    /** Deliveries that the transaction had settled are unsettled again, and stay with the client. */
    public Event rollBack(Channel channel) {
        Transaction transaction = require(channel);
        transaction.settlements().forEach(held -> held.deliveries().forEach(channel.unsettled()::add));
        return restart(channel, transaction);
    }

    private void hold(Channel channel, Transaction transaction, Routed routed) {
        Message message = routed.message();
        if (transaction.grow(message.totalBytes() + (long) OVERHEAD_BYTES) > maxBytes) {
            throw Refusal.preconditionFailed("open transaction is larger than max-transaction-size " + maxBytes);
        }
        message.notes().parts().forEach(part -> staging.add(transaction.stage(), part));
        if (!routed.queues().isEmpty()) {
            Arrival arrival = routed.store(shelf);
            staging.add(transaction.stage(), arrival.entry().extent());
            transaction.publishes().add(new Transaction.Publish(arrival, routed.queues()));
        }
        if (routed.hasNotices()) {
            Routed light = routed.carrying(withBodyInJournal(message, transaction));
            transaction.notices().add(() -> publisher.sendNotices(channel, light));
        }
    }

    private Message withBodyInJournal(Message message, Transaction transaction) {
        if (!message.inlineBody().hasRemaining()) {
            return message;
        }
        Extent body = shelf.putPart(message.inlineBody());
        staging.add(transaction.stage(), body);
        return message.splitInto(List.of(body));
    }

    /** RabbitMQ commits the rest here, acks included, which loses the message that was being passed on. */
    private static void refuseIfAnyQueueIsFull(Transaction transaction) {
        record Load(long messages, long bytes) {}
        Map<Queue, Load> loads = new HashMap<>();
        for (Transaction.Publish publish : transaction.publishes()) {
            Load one = new Load(1, publish.arrival().entry().bodyBytes());
            for (Queue queue : publish.queues()) {
                Load load =
                        loads.merge(queue, one, (a, b) -> new Load(a.messages() + b.messages(), a.bytes() + b.bytes()));
                if (!queue.isDeleted() && LengthLimit.rejects(queue, load.messages(), load.bytes())) {
                    throw Refusal.preconditionFailed(
                            "partial tx completion refused: %s is full, so nothing was committed"
                                    .formatted(queue.resource()));
                }
            }
        }
    }

    private Event restart(Channel channel, Transaction transaction) {
        staging.release(transaction.stage());
        channel.setTransaction(new Transaction(transaction.stage()));
        return Event.DONE;
    }

    private static Transaction require(Channel channel) {
        Transaction transaction = channel.transaction();
        if (transaction == null) {
            throw Refusal.preconditionFailed("channel is not transactional");
        }
        return transaction;
    }
}
