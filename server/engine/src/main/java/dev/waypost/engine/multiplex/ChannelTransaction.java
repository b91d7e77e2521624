package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardRequest;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * A channel's transaction across shards. One shard takes all of its messages, and forwards those for other shards, so
 * they are published all or not at all. The other shards commit after that one: a fault in between may repeat a
 * delivery that the transaction has acked, and loses none.
 */
final class ChannelTransaction {
    private static final int NONE = -1;

    private final MultiplexedChannel channel;
    private final IntFunction<ChannelPart> parts;
    private boolean isSelected;

    /** In the order in which they joined. */
    private final Set<Integer> participants = new LinkedHashSet<>();

    private int publishingShard = NONE;

    ChannelTransaction(MultiplexedChannel channel, IntFunction<ChannelPart> parts) {
        this.channel = channel;
        this.parts = parts;
    }

    boolean isSelected() {
        return isSelected;
    }

    void select() {
        isSelected = true;
    }

    /** For a transaction that may have begun on this shard. */
    void resume(int shard) {
        select();
        publishingShard = shard;
        participants.add(shard);
    }

    void join(int shard) {
        participants.add(shard);
    }

    /** The shard to publish on. One that has acks of the transaction is preferred, since it commits both at once. */
    int shardFor(Destination destination) {
        join(participants.isEmpty() ? destination.firstShard() : firstToCommit());
        publishingShard = firstToCommit();
        return publishingShard;
    }

    int firstToCommit() {
        return publishingShard != NONE || participants.isEmpty()
                ? publishingShard
                : participants.iterator().next();
    }

    /** It ends once the messages are in their queues, so that those of the next transaction come after them. */
    void commit(Runnable whenCommitted) {
        int first = firstToCommit();
        if (first != NONE) {
            participants.remove(first);
            end(new Request.Commit(), parts.apply(first));
        }
        channel.next(() -> end(new Request.Commit(), whenCommitted));
    }

    void rollBack(Runnable whenRolledBack) {
        end(new Request.Rollback(), whenRolledBack);
    }

    private void end(Request request, ChannelPart part) {
        channel.call(part, request, answer -> {});
        channel.call(part.session, new ShardRequest.AwaitForwarded());
    }

    private void end(Request request, Runnable whenEnded) {
        participants.forEach(shard -> end(request, parts.apply(shard)));
        participants.clear();
        publishingShard = NONE;
        channel.next(whenEnded);
    }
}
