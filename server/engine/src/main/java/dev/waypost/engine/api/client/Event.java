package dev.waypost.engine.api.client;

import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import org.jspecify.annotations.Nullable;

/** What the engine tells a client: the answer to a request, or something unasked, such as a delivery or a confirm. */
public sealed interface Event {
    /** Names a delivery for a later command to the control exchange. */
    String RECEIPT_HEADER = "x-receipt";

    /** How often a message has failed, on a queue that counts failures. */
    String DELIVERY_COUNT_HEADER = "x-delivery-count";

    Event DONE = new Done();

    /** The answer to a request that has nothing more to report. */
    record Done() implements Event {}

    record Refused(Refusal refusal) implements Event {}

    record UserFound(@Nullable User user) implements Event {}

    record QueueStatus(String name, long queuedCount, int consumerCount) implements Event {}

    /** How many messages a purge or a deletion removed. */
    record Removed(long count) implements Event {}

    /** The answer to a consume or a cancel. */
    record ConsumerTag(String tag) implements Event {}

    /** The broker ended a consumer, because its queue is gone or it timed out. */
    record ConsumerCancelled(String tag) implements Event {}

    /**
     * A publish is durable.
     *
     * @param multiple also every earlier publish
     */
    record Confirmed(long sequence, boolean multiple) implements Event {}

    /** A full queue rejected this publish. */
    record Nacked(long sequence) implements Event {}

    /** Every queue dropped the next publish to be confirmed as a duplicate. Sent only to a peer that asks for it. */
    record Duplicate() implements Event {}

    record NothingToGet() implements Event {}

    /** No client sees these: see {@link ShardEvent}. */
    non-sealed interface Internal extends Event {}

    /** An event that carries a message. */
    sealed interface WithMessage extends Event {
        Message message();
    }

    /** The ref identifies the message in history, and is 0 for a direct reply. */
    record Delivered(String consumerTag, long deliveryTag, boolean redelivered, Message message, long ref, int failures)
            implements WithMessage {}

    record Got(long deliveryTag, boolean redelivered, long queuedCount, Message message) implements WithMessage {}

    /** A mandatory message that reached no queue. */
    record Returned(Message message) implements WithMessage {}
}
