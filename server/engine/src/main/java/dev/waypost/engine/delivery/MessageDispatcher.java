package dev.waypost.engine.delivery;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.limit.ParkedMemoryLimit;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.rate.QueueRateLimits;
import dev.waypost.engine.feature.retry.PoisonMessageIsolation;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.QueueConsumers;
import dev.waypost.engine.session.Subscription;
import org.jspecify.annotations.Nullable;

/** Decides whether the head of a queue may be delivered now, and to which consumer. */
public final class MessageDispatcher {
    private final EngineContext context;
    private final MessageExpiry expiry;
    private final KeyOrdering keys;
    private final QueueRateLimits rateLimits;
    private final PoisonMessageIsolation isolation;
    private final DeliverySender deliverySender;
    private final DeliveryLimits limits;
    private final ParkedMemoryLimit parkedLimit;

    MessageDispatcher(
            EngineContext context,
            MessageExpiry expiry,
            KeyOrdering keys,
            QueueRateLimits rateLimits,
            PoisonMessageIsolation isolation,
            DeliverySender deliverySender) {
        this.context = context;
        this.expiry = expiry;
        this.keys = keys;
        this.rateLimits = rateLimits;
        this.isolation = isolation;
        this.deliverySender = deliverySender;
        this.limits = new DeliveryLimits(context);
        this.parkedLimit = new ParkedMemoryLimit(context);
    }

    /** Delivers one message, or takes a step toward that. False if there is nothing to be done now. */
    boolean deliverOne(Queue queue) {
        QueueConsumers consumers = queue.hasReady() ? context.consumers.find(queue) : null;
        Subscription subscription = consumers == null ? null : consumers.next(this::hasRoom);
        QueuedMessage head = subscription == null ? null : queue.head();
        if (subscription == null || head == null || expiry.isTooLateToDeliver(queue, head)) {
            return false;
        }
        if (keys.isBlocked(queue, head)) {
            return parkBlockedHead(queue);
        }
        if (isHeldByLimit(queue, head)) {
            return false;
        }
        if (!limits.allows(subscription, head)) {
            // Consumers that the limits hold back leave the rotation, and the next call delivers to another.
            return subscription.consumers().next(other -> hasRoom(other) && limits.allows(other, head)) != null;
        }
        if (!subscription.options().autoAck()
                && isolation.holdsBack(queue, head, subscription.channel().connection())) {
            return true;
        }
        Message message = read(queue, head);
        if (message == null) {
            return false;
        }
        subscription.consumers().advanceRotation();
        deliverySender.toConsumer(subscription, head, message);
        return true;
    }

    /** Parks the head if another message holds its order key, so that the message behind it can be delivered. */
    boolean parkBlockedHead(Queue queue) {
        QueuedMessage head = queue.head();
        if (head == null
                || expiry.isTooLateToDeliver(queue, head)
                || !keys.isBlocked(queue, head)
                || !parkedLimit.allows(queue)) {
            return false;
        }
        keys.block(queue, head);
        return true;
    }

    /**
     * Answers a get from a queue whose head is ready, and not blocked unless it cannot be parked. Null if the get has
     * to be retried, for example while the message is being read from disk.
     */
    @Nullable
    Event get(Channel channel, Queue queue, boolean autoAck) {
        QueuedMessage head = queue.head();
        if (head == null || expiry.isTooLateToDeliver(queue, head)) {
            return null;
        }
        if (isHeldByLimit(queue, head)) {
            return new Event.NothingToGet();
        }
        if (!limits.allowsGet(channel, head, autoAck)) {
            return null;
        }
        Message message = read(queue, head);
        return message == null ? null : deliverySender.toGet(channel, queue, head, message, autoAck);
    }

    private boolean isHeldByLimit(Queue queue, QueuedMessage head) {
        return !parkedLimit.allows(queue) || !keys.hasRoomFor(queue, head) || !rateLimits.allowsDelivery(queue);
    }

    private boolean hasRoom(Subscription subscription) {
        return subscription.hasRoom() && isolation.allows(subscription);
    }

    private @Nullable Message read(Queue queue, QueuedMessage head) {
        return context.messageStore.readIntact(queue, head, () -> queue.upcoming(head.priority()));
    }
}
