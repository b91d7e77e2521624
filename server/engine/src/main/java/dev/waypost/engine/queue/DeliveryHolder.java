package dev.waypost.engine.queue;

/**
 * Who has an unacked message, as a new leader needs to know it. It is recorded in a cluster only.
 *
 * @param consumerId {@link #GET} if the message was fetched with {@code basic.get}
 */
public record DeliveryHolder(long channelId, long consumerId, long tag) {
    public static final long GET = 0;
}
