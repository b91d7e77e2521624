package dev.waypost.engine.feature.order;

import java.util.LinkedHashSet;
import java.util.Set;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A set of order keys for each queue, in insertion order. It takes no memory for a queue that has none. */
final class OrderKeySet {
    private final Long2ObjectHashMap<Set<Long>> hashesByQueue = new Long2ObjectHashMap<>();

    boolean hasAny(long queueId) {
        return hashesByQueue.containsKey(queueId);
    }

    void add(OrderKey key) {
        hashesByQueue
                .computeIfAbsent(key.queueId(), unused -> new LinkedHashSet<>())
                .add(key.hash());
    }

    void remove(OrderKey key) {
        Set<Long> hashes = hashesByQueue.get(key.queueId());
        if (hashes != null && hashes.remove(key.hash()) && hashes.isEmpty()) {
            hashesByQueue.remove(key.queueId());
        }
    }

    @Nullable
    OrderKey removeFirst(long queueId) {
        Set<Long> hashes = hashesByQueue.get(queueId);
        if (hashes == null) {
            return null;
        }
        OrderKey first = new OrderKey(queueId, hashes.iterator().next());
        remove(first);
        return first;
    }

    void clear(long queueId) {
        hashesByQueue.remove(queueId);
    }
}
