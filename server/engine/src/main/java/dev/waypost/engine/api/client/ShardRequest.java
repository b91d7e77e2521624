package dev.waypost.engine.api.client;

import dev.waypost.engine.api.shard.ForwardedMessage;
import java.nio.ByteBuffer;
import java.util.List;

/** What a router, or another shard, asks of a shard. Unless it says otherwise, a request is for channel 0. */
public sealed interface ShardRequest extends Request.Internal {
    /**
     * Logs in one of the parts into which a router splits a client's connection.
     *
     * @param id the same for all parts
     * @param isHome this part is the first, and the only one that a login can be refused on
     */
    record Join(Request.Connect login, long id, boolean isHome) implements ShardRequest {}

    /** Makes a whole connection the home part. Answered with {@link ShardEvent.Described}. */
    record Describe() implements ShardRequest {}

    /** Holds up the connection until the shard has this version of the metadata. */
    record AwaitMetadata(long version) implements ShardRequest {}

    /** Answered once the router of every live node has the metadata as it is now. */
    record AwaitRouters() implements ShardRequest {}

    /** Answered once the other shards have taken what this connection's requests have had forwarded to them. */
    record AwaitForwarded() implements ShardRequest {}

    /** Says which version of the metadata a router has. Answered once there is a later one. */
    record FollowMetadata(long version) implements ShardRequest {
        public static final long NONE = -1;
    }

    /** Answered with {@link ShardEvent.Received}. A split message follows its {@link ForwardPart parts}. */
    record Forward(int source, List<ForwardedMessage> messages) implements ShardRequest {}

    record ForwardPart(int source, int index, ByteBuffer content) implements ShardRequest {}

    /** On a channel: an empty queue name stands for this queue, which was declared on another shard. */
    record UseQueue(String name) implements ShardRequest {}

    /** On a channel: the latest {@code basic.qos} was meant for a consumer that has started on another shard. */
    record ConsumerStarted() implements ShardRequest {}

    /** On a channel: goes on with a consumer whose queue has moved here, or says how much it still holds. */
    record ResumeConsumer(ShardEvent.ConsumerMoved consumer) implements ShardRequest {}

    /** On a channel that has a limit of its own: delivers up to so many messages, now or not at all. */
    record LendPrefetch(int count) implements ShardRequest {}
}
