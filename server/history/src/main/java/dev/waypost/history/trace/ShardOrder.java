package dev.waypost.history.trace;

import dev.waypost.engine.api.shard.Shards;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Puts what has happened on several shards into one order: by position within a shard, and by time between shards. */
public final class ShardOrder {
    private ShardOrder() {}

    /**
     * At equal times it stays with the shard of the item before, since a message is done with one shard before it
     * reaches the next.
     *
     * @param origin an address of the shard that goes first at equal times
     */
    public static <T> List<T> sort(
            Collection<T> items, ToLongFunction<T> position, ToLongFunction<T> millis, long origin) {
        Map<Integer, ArrayDeque<T>> byShard = new TreeMap<>();
        items.stream()
                .sorted(Comparator.comparingLong(position))
                .forEach(item -> byShard.computeIfAbsent(
                                Shards.ofAddress(position.applyAsLong(item)), shard -> new ArrayDeque<>())
                        .add(item));
        List<T> sorted = new ArrayList<>(items.size());
        ArrayDeque<T> current = byShard.getOrDefault(Shards.ofAddress(origin), new ArrayDeque<>(0));
        while (sorted.size() < items.size()) {
            for (ArrayDeque<T> other : byShard.values()) {
                if (current.isEmpty()
                        || (!other.isEmpty()
                                && millis.applyAsLong(other.getFirst()) < millis.applyAsLong(current.getFirst()))) {
                    current = other;
                }
            }
            sorted.add(current.removeFirst());
        }
        return sorted;
    }
}
