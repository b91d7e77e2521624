package dev.waypost.engine.api.client;

import dev.waypost.engine.api.argument.ConsumerOptions;
import dev.waypost.engine.api.shard.ChannelDescription;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a shard tells a router, or another shard. */
public sealed interface ShardEvent extends Event.Internal {
    /** The request was not handled. It is for the shard that a later version of the metadata names. */
    record Redirected() implements ShardEvent {}

    /**
     * The state of a connection.
     *
     * @param login null unless it is logged in
     */
    record Described(Request.@Nullable Connect login, long id, int bodiesBeingSent, List<ChannelDescription> channels)
            implements ShardEvent {}

    /** The broker has taken back a delivery; with {@code multiple}, every earlier one too. */
    record Revoked(long deliveryTag, boolean multiple) implements ShardEvent {}

    /** A message is ready for a consumer whose channel has a limit, and waits for {@link ShardRequest.LendPrefetch}. */
    record PrefetchWanted() implements ShardEvent {}

    /**
     * A consumer has ended on this shard, since its queue has moved. It is sent again as the consumer acks what it holds.
     *
     * @param heldCount its deliveries from this shard that are not acked yet
     * @param isElected it is the active consumer of a single-active queue
     */
    record ConsumerMoved(
            String tag,
            long queueId,
            int target,
            ConsumerOptions options,
            int prefetch,
            int heldCount,
            boolean isElected,
            boolean isFirst)
            implements ShardEvent {}

    /** The channel has begun to consume direct replies. */
    record ReplyAddress(String address) implements ShardEvent {}

    /**
     * Facts about the metadata.
     *
     * @param startsAnew they apply to no earlier facts
     * @param isComplete false if more have to follow before they describe a version
     */
    record MetadataChanged(ByteBuffer facts, boolean startsAnew, boolean isComplete) implements ShardEvent {}

    /** The shard has taken the sender's envelopes up to this one. */
    record Received(long sequence) implements ShardEvent {}
}
