package dev.waypost.engine.client;

import dev.waypost.engine.access.User;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import org.jspecify.annotations.Nullable;

/** What the engine tells a client: the answer to a request, or news. */
public sealed interface Event {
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

    /** A full queue turned this publish away. */
    record Nacked(long sequence) implements Event {}

    /** Every queue took the next publish to be confirmed for a repeat. Only for a peer that wants to know. */
    record Repeated() implements Event {}

    record NothingToGet() implements Event {}

    /** An event that carries a message. */
    sealed interface WithMessage extends Event {
        Message message();
    }

    /** The ref is the message's name in history, and 0 for a direct reply. */
    record Delivered(String consumerTag, long deliveryTag, boolean redelivered, Message message, long ref, int failures)
            implements WithMessage {}

    record Got(long deliveryTag, boolean redelivered, long queuedCount, Message message) implements WithMessage {}

    /** A mandatory message that reached no queue. */
    record Returned(Message message) implements WithMessage {}
}
