package dev.waypost.engine.dispatch;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.session.Audience;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.shelf.Shelf;
import org.jspecify.annotations.Nullable;

/** Hands the head of a queue to a consumer or to a get. */
public final class Dispatcher {
    /** However full the ledgers are, a consumer or a channel's gets may hold this many messages. */
    private static final int ALWAYS_ALLOWED = 2000;

    private final Queues queues;
    private final Audiences audiences;
    private final Shelf shelf;
    private final Expiry expiry;
    private final int maxUnacked;

    public Dispatcher(Queues queues, Audiences audiences, Shelf shelf, Expiry expiry, int maxUnacked) {
        this.queues = queues;
        this.audiences = audiences;
        this.shelf = shelf;
        this.expiry = expiry;
        this.maxUnacked = maxUnacked;
    }

    /** Delivers one message, if there is a consumer with room for it and it is in memory. */
    boolean deliverOne(Queue queue) {
        Audience audience = queue.readyCount() == 0 ? null : audiences.find(queue);
        if (audience == null) {
            return false;
        }
        Subscription subscription =
                audience.next(candidate -> candidate.hasRoom() && mayHoldMore(queue, candidate.unsettledCount()));
        Place head = subscription == null ? null : queue.head();
        Message message = head == null ? null : read(queue, head);
        if (subscription == null || head == null || message == null) {
            return false;
        }
        Channel channel = subscription.channel();
        boolean redelivered = queue.isRedelivery(head);
        long tag = handOver(channel, queue, head, subscription.options().autoAck(), subscription);
        channel.send(new Event.Delivered(subscription.tag(), tag, redelivered, message));
        audience.served();
        return true;
    }

    /** Null while the head is on its way from disk. */
    @Nullable
    Event get(Channel channel, Queue queue, boolean autoAck) {
        if (queue.readyCount() == 0) {
            return new Event.NothingToGet();
        }
        if (!autoAck && !mayHoldMore(queue, channel.unsettled().size())) {
            throw Refusal.preconditionFailed(
                    "cannot get another message before acknowledging some: max-unacked " + maxUnacked + " is reached");
        }
        Place head = queue.head();
        Message message = head == null ? null : read(queue, head);
        if (head == null || message == null) {
            return null;
        }
        boolean redelivered = queue.isRedelivery(head);
        long tag = handOver(channel, queue, head, autoAck, null);
        return new Event.Got(tag, redelivered, queue.readyCount(), message);
    }

    /** Each message that is out takes memory, so "no limit" has one. A returned message has taken its share already. */
    private boolean mayHoldMore(Queue queue, int held) {
        if (held < ALWAYS_ALLOWED || queues.ledgerSize() < maxUnacked) {
            return true;
        }
        Place head = queue.head();
        return head != null && queue.isRedelivery(head);
    }

    private @Nullable Message read(Queue queue, Place head) {
        return expiry.forbidsDelivery(queue, head)
                ? null
                : shelf.take(queue, head.entry(), () -> queue.upcoming(head.priority()));
    }

    /** Returns the delivery tag. */
    private long handOver(
            Channel channel, Queue queue, Place place, boolean autoAck, @Nullable Subscription subscription) {
        long tag = channel.unsettled().nextTag();
        queues.move(queue, place, autoAck ? Standing.GONE : Standing.OUT, Cause.DELIVERED);
        if (!autoAck) {
            channel.unsettled().add(new Delivery(tag, queue, place, subscription));
            if (subscription != null) {
                subscription.countUnsettled(1);
            }
        }
        return tag;
    }
}
