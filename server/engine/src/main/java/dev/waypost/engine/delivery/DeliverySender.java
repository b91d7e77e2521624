package dev.waypost.engine.delivery;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.rate.QueueRateLimits;
import dev.waypost.engine.feature.retry.PoisonMessageIsolation;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import dev.waypost.store.segment.Extent;

/** Records a delivery, adds the headers {@code x-delivery-count} and {@code x-receipt}, and sends it to the client. */
public record DeliverySender(
        EngineContext context,
        KeyOrdering keys,
        QueueRateLimits rateLimits,
        PoisonMessageIsolation isolation,
        ConsumerTimeoutMonitor timeouts,
        DeliveryReceipts receipts) {

    void toConsumer(Subscription subscription, QueuedMessage queued, Message stored) {
        Channel channel = subscription.channel();
        Queue queue = subscription.consumers().queue();
        long tag = channel.unacked().nextTag();
        Delivery delivery = new Delivery(tag, queue, queued.delivered(), subscription, context.clock.steadyMillis());
        record(channel, delivery, stored, subscription.options().autoAck());
        count(queue, queued);
        Message message = withDeliveryCount(queue, queued, stored);
        if (subscription.options().receipts()) {
            message = receipts.attach(message, channel, tag);
        }
        channel.send(new Event.Delivered(
                subscription.tag(),
                tag,
                queued.wasDelivered(),
                message,
                stored.annotations().originalAddress(queued.entry().address()),
                queued.failures()));
    }

    Event toGet(Channel channel, Queue queue, QueuedMessage queued, Message stored, boolean autoAck) {
        long tag = channel.unacked().nextTag();
        record(
                channel,
                new Delivery(tag, queue, queued.delivered(), null, context.clock.steadyMillis()),
                stored,
                autoAck);
        count(queue, queued);
        Message message = withDeliveryCount(queue, queued, stored);
        if (!autoAck && inspectsDeadLetter(channel, queued)) {
            message = receipts.attach(message, channel, tag);
        }
        return new Event.Got(tag, queued.wasDelivered(), queue.queuedCount(), message);
    }

    /** Counts a message as unacked on a channel, whether this leader has delivered it or an earlier one. */
    public void hold(Channel channel, Delivery delivery) {
        channel.unacked().add(delivery);
        timeouts.watch(channel, delivery);
        Subscription consumer = delivery.subscription();
        if (consumer == null) {
            channel.countUnackedFrom(new Channel.UnackedSource(delivery.queue(), null), 1);
        } else {
            consumer.countUnacked(1);
            isolation.delivered(channel.connection(), delivery);
        }
    }

    /**
     * An inspector only looks at a dead letter, so it takes no order key and can fetch the key's next dead letter at
     * once.
     */
    private static boolean inspectsDeadLetter(Channel channel, QueuedMessage queued) {
        return queued.entry().deadLetter() && channel.login().origin().isInspector();
    }

    private void record(Channel channel, Delivery delivery, Message stored, boolean autoAck) {
        Queue queue = delivery.queue();
        rateLimits.countDelivery(queue);
        Subscription consumer = delivery.subscription();
        Extent to = context.history.writeActor(consumer == null ? channel.actorRef() : consumer.actorRef());
        context.queues.move(
                queue,
                delivery.queued(),
                autoAck ? DeliveryState.REMOVED : DeliveryState.UNACKED,
                new MoveReason(MoveCause.DELIVERED, to));
        if (!autoAck) {
            if (consumer != null || !inspectsDeadLetter(channel, delivery.queued())) {
                keys.acquire(queue, delivery.queued());
            }
            hold(channel, delivery);
        }
        channel.connection().recorder().delivering(channel, delivery, stored, autoAck);
    }

    private void count(Queue queue, QueuedMessage queued) {
        if (queued.wasDelivered()) {
            queue.counters().increment(Counter.REDELIVERED);
        } else {
            queue.counters()
                    .recordWait(context.clock.nowMillis() - queued.entry().enteredAtMillis());
        }
    }

    /** A message that has not failed has no count, even if its publisher copied the header from an earlier delivery. */
    private static Message withDeliveryCount(Queue queue, QueuedMessage queued, Message message) {
        if (!queue.settings().retry().countsFailures()) {
            return message;
        }
        FieldTable headers = message.headers();
        if (queued.failures() > 0) {
            return message.withHeaders(headers.with(Event.DELIVERY_COUNT_HEADER, FieldValue.of(queued.failures())));
        }
        return headers.get(Event.DELIVERY_COUNT_HEADER) == null
                ? message
                : message.withHeaders(headers.without(Event.DELIVERY_COUNT_HEADER));
    }
}
