package dev.waypost.history.search;

import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageTrace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The newest matches of all shards.
 *
 * @param next null if there are no more
 */
public record SearchPage<T>(List<T> items, @Nullable PageCursor next) {
    /**
     * Searches each shard for a whole page, and keeps the newest of all.
     *
     * @param summarize makes an item, so that no message stays in memory
     * @param timer gives each shard the time that it may take
     */
    public static <T> SearchPage<T> find(
            HistoryReader reader,
            SearchFilter filter,
            PageCursor from,
            int limit,
            Function<MessageTrace, T> summarize,
            Supplier<BooleanSupplier> timer) {
        SortedMap<Integer, SearchCursor> next = new TreeMap<>(from.byShard().headMap(reader.shardCount()));
        List<Matches<T>> shards = new ArrayList<>();
        next.forEach((shard, cursor) -> {
            ArrayDeque<Match<T>> found = new ArrayDeque<>();
            MessageSearch.Visitor collect =
                    (trace, after) -> found.add(new Match<>(summarize.apply(trace), trace.publishedAtMillis(), after))
                            && found.size() < limit;
            shards.add(new Matches<>(
                    shard, found, MessageSearch.run(reader, shard, filter, cursor, collect, timer.get())));
        });
        List<T> items = new ArrayList<>();
        while (items.size() < limit && shards.stream().anyMatch(Matches::hasMore)) {
            Matches<T> newest = shards.stream()
                    .filter(Matches::hasMore)
                    .max(Comparator.comparingLong(
                            matches -> matches.rest().getFirst().millis()))
                    .orElseThrow();
            Match<T> taken = newest.rest().removeFirst();
            items.add(taken.item());
            next.put(newest.shard(), taken.after());
        }
        shards.stream()
                .filter(matches -> !matches.hasMore())
                .forEach(matches -> next.compute(matches.shard(), (shard, before) -> matches.end()));
        return new SearchPage<>(items, next.isEmpty() ? null : new PageCursor(next));
    }

    private record Match<T>(T item, long millis, SearchCursor after) {}

    /** The end is where the shard's search has stopped. */
    private record Matches<T>(
            int shard, ArrayDeque<Match<T>> rest, @Nullable SearchCursor end) {
        boolean hasMore() {
            return !rest.isEmpty();
        }
    }
}
