package dev.waypost.engine.dispatch;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.rate.Rates;
import dev.waypost.engine.retry.Isolation;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.tally.Count;
import dev.waypost.store.segment.Extent;

/** Records a delivery, adds the headers {@code x-delivery-count} and {@code x-receipt}, and sends it to the client. */
public final class HandOver {
    private static final String DELIVERY_COUNT = "x-delivery-count";

    private final Queues queues;
    private final OrderKeys keys;
    private final Rates rates;
    private final Isolation isolation;
    private final Timeouts timeouts;
    private final Receipts receipts;
    private final Schedule schedule;
    private final Chronicle chronicle;

    public HandOver(
            Queues queues,
            OrderKeys keys,
            Rates rates,
            Isolation isolation,
            Timeouts timeouts,
            Receipts receipts,
            Schedule schedule,
            Chronicle chronicle) {
        this.queues = queues;
        this.keys = keys;
        this.rates = rates;
        this.isolation = isolation;
        this.timeouts = timeouts;
        this.receipts = receipts;
        this.schedule = schedule;
        this.chronicle = chronicle;
    }

    void toConsumer(Subscription subscription, Place place, Message stored) {
        Channel channel = subscription.channel();
        Queue queue = subscription.audience().queue();
        long tag = channel.unsettled().nextTag();
        Delivery delivery = record(
                channel,
                new Delivery(tag, queue, place.delivered(), subscription, schedule.steadyMillis()),
                subscription.options().autoAck());
        count(queue, place);
        if (!subscription.options().autoAck()) {
            subscription.countUnsettled(1);
            isolation.delivered(channel.connection(), delivery);
        }
        Message message = withCount(queue, place, stored);
        if (subscription.options().receipts()) {
            message = message.withHeaders(message.headers().with(Receipts.HEADER, receipts.issue(channel, tag)));
        }
        channel.send(new Event.Delivered(
                subscription.tag(),
                tag,
                place.wasDelivered(),
                message,
                stored.notes().originOr(place.entry().address()),
                place.failures()));
    }

    Event toGet(Channel channel, Queue queue, Place place, Message stored, boolean autoAck) {
        long tag = channel.unsettled().nextTag();
        record(channel, new Delivery(tag, queue, place.delivered(), null, schedule.steadyMillis()), autoAck);
        if (!autoAck) {
            channel.countHeld(new Channel.Holder(queue, null), 1);
        }
        count(queue, place);
        Message message = withCount(queue, place, stored);
        if (!autoAck && inspectsDeadLetter(channel, place)) {
            message = message.withHeaders(message.headers().with(Receipts.HEADER, receipts.issue(channel, tag)));
        }
        return new Event.Got(tag, place.wasDelivered(), queue.queuedCount(), message);
    }

    /**
     * An inspector only looks at a dead letter, so it takes no order key and can fetch the key's next dead letter at
     * once.
     */
    private static boolean inspectsDeadLetter(Channel channel, Place place) {
        return place.entry().deadLetter() && channel.login().origin().isInspector();
    }

    private Delivery record(Channel channel, Delivery delivery, boolean autoAck) {
        Queue queue = delivery.queue();
        rates.count(queue);
        Subscription consumer = delivery.subscription();
        Extent to = chronicle.sign(consumer == null ? channel.signature() : consumer.signature());
        queues.move(queue, delivery.place(), autoAck ? Standing.GONE : Standing.OUT, new Reason(Cause.DELIVERED, to));
        if (!autoAck) {
            if (consumer != null || !inspectsDeadLetter(channel, delivery.place())) {
                keys.take(queue, delivery.place());
            }
            channel.unsettled().add(delivery);
            timeouts.watch(channel, delivery);
        }
        return delivery;
    }

    private void count(Queue queue, Place place) {
        if (place.wasDelivered()) {
            queue.tally().count(Count.REDELIVERED);
        } else {
            queue.tally().waited(schedule.nowMillis() - place.entry().enteredAtMillis());
        }
    }

    /** A message that has not failed has no count, even if its publisher copied the header from an earlier delivery. */
    private static Message withCount(Queue queue, Place place, Message message) {
        if (!queue.settings().retry().countsFailures()) {
            return message;
        }
        FieldTable headers = message.headers();
        if (place.failures() > 0) {
            return message.withHeaders(headers.with(DELIVERY_COUNT, FieldValue.of(place.failures())));
        }
        return headers.get(DELIVERY_COUNT) == null ? message : message.withHeaders(headers.without(DELIVERY_COUNT));
    }
}
