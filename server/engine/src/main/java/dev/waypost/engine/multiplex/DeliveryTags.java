package dev.waypost.engine.multiplex;

import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.queue.CompressedLongSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** Numbers a channel's deliveries from all shards, and knows under which shard and tag each unacked one goes back. */
final class DeliveryTags {
    private final NavigableMap<Long, Unacked> byTag = new TreeMap<>();

    /** By shard: the client's tags, by the shard's. */
    private final Int2ObjectHashMap<Long2LongHashMap> clientTags = new Int2ObjectHashMap<>();

    /** A late ack for one of these is ignored. */
    private final CompressedLongSet revoked = new CompressedLongSet();

    private long lastTag;

    /** Any tag up to this one may have been revoked while the connection was whole. */
    private long lastInheritedTag;

    record Unacked(long tag, int shard, long shardTag, boolean isOfConsumer) {}

    void resumeAfter(long tag) {
        lastTag = tag;
        lastInheritedTag = tag;
    }

    long next() {
        return ++lastTag;
    }

    void add(Unacked delivery) {
        byTag.put(delivery.tag(), delivery);
        tagsOf(delivery.shard()).put(delivery.shardTag(), delivery.tag());
    }

    /** Removes the deliveries that an ack names, oldest first. Null if the client cannot have that tag. */
    @Nullable
    List<Unacked> take(long tag, boolean multiple) {
        boolean isAll = multiple && tag == 0;
        if (!isAll && !byTag.containsKey(tag) && !revoked.contains(tag) && (tag <= 0 || tag > lastInheritedTag)) {
            return null;
        }
        List<Unacked> taken = List.copyOf(byTag.subMap(multiple ? 0 : tag, true, isAll ? lastTag : tag, true)
                .values());
        taken.forEach(this::remove);
        return taken;
    }

    /** Removes what a shard has taken back. */
    List<Unacked> revoke(int shard, ShardEvent.Revoked event) {
        List<Unacked> taken = event.multiple()
                ? byTag.values().stream()
                        .filter(delivery -> delivery.shard() == shard && delivery.shardTag() <= event.deliveryTag())
                        .toList()
                : Stream.ofNullable(byTag.get(tagsOf(shard).get(event.deliveryTag())))
                        .toList();
        for (Unacked delivery : taken) {
            remove(delivery);
            if (!event.multiple()) {
                revoked.add(delivery.tag());
            }
        }
        return taken;
    }

    private void remove(Unacked delivery) {
        byTag.remove(delivery.tag());
        tagsOf(delivery.shard()).remove(delivery.shardTag());
    }

    private Long2LongHashMap tagsOf(int shard) {
        return clientTags.computeIfAbsent(shard, unused -> new Long2LongHashMap(-1));
    }
}
