package dev.waypost.engine.dispatch;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.rate.Rates;
import dev.waypost.engine.retry.Isolation;
import dev.waypost.engine.session.Audience;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Subscription;
import dev.waypost.engine.shelf.Shelf;
import org.jspecify.annotations.Nullable;

/** Decides whether the head of a queue may be delivered now, and to which consumer. */
public final class Dispatcher {
    private final Audiences audiences;
    private final Shelf shelf;
    private final Expiry expiry;
    private final OrderKeys keys;
    private final Rates rates;
    private final Isolation isolation;
    private final HandOver handOver;
    private final DeliveryLimits limits;

    public Dispatcher(
            Audiences audiences,
            Shelf shelf,
            Expiry expiry,
            OrderKeys keys,
            Rates rates,
            Isolation isolation,
            HandOver handOver,
            DeliveryLimits limits) {
        this.audiences = audiences;
        this.shelf = shelf;
        this.expiry = expiry;
        this.keys = keys;
        this.rates = rates;
        this.isolation = isolation;
        this.handOver = handOver;
        this.limits = limits;
    }

    /** Delivers one message, or takes a step toward that. False if there is nothing to be done now. */
    boolean serveConsumer(Queue queue) {
        Audience audience = queue.hasReady() ? audiences.find(queue) : null;
        Subscription subscription = audience == null ? null : audience.next(this::hasRoom);
        Place head = subscription == null ? null : queue.head();
        if (subscription == null || head == null || expiry.forbidsDelivery(queue, head)) {
            return false;
        }
        if (keys.isBlocked(queue, head)) {
            return parkBlockedHead(queue);
        }
        if (isHeldByLimit(queue, head)) {
            return false;
        }
        if (!limits.allows(subscription, head)) {
            // Consumers that the limits hold back leave the rotation, and the next call delivers to one that they
            // allow.
            return subscription.audience().next(other -> hasRoom(other) && limits.allows(other, head)) != null;
        }
        if (!subscription.options().autoAck()
                && isolation.holdsBack(queue, head, subscription.channel().connection())) {
            return true;
        }
        Message message = read(queue, head);
        if (message == null) {
            return false;
        }
        subscription.audience().served();
        handOver.toConsumer(subscription, head, message);
        return true;
    }

    /** Parks the head if another message holds its order key, so that the message behind it can be delivered. */
    boolean parkBlockedHead(Queue queue) {
        Place head = queue.head();
        boolean isBlocked = head != null && !expiry.forbidsDelivery(queue, head) && keys.isBlocked(queue, head);
        if (head != null && isBlocked) {
            keys.block(queue, head);
        }
        return isBlocked;
    }

    /**
     * Answers a get from a queue whose head is ready and not blocked. Null if the get has to be retried, for example
     * while the message is being read from disk.
     */
    @Nullable
    Event get(Channel channel, Queue queue, boolean autoAck) {
        Place head = queue.head();
        if (head == null || expiry.forbidsDelivery(queue, head)) {
            return null;
        }
        if (isHeldByLimit(queue, head)) {
            return new Event.NothingToGet();
        }
        if (!limits.allowsGet(channel, head, autoAck)) {
            return null;
        }
        Message message = read(queue, head);
        return message == null ? null : handOver.toGet(channel, queue, head, message, autoAck);
    }

    private boolean isHeldByLimit(Queue queue, Place head) {
        return !keys.hasRoomFor(queue, head) || !rates.allowsDelivery(queue);
    }

    private boolean hasRoom(Subscription subscription) {
        return subscription.hasRoom() && isolation.allows(subscription);
    }

    private @Nullable Message read(Queue queue, Place head) {
        return shelf.takeIntact(queue, head, () -> queue.upcoming(head.priority()));
    }
}
