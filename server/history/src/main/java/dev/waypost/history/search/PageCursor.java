package dev.waypost.history.search;

import dev.waypost.engine.api.shard.Shards;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a search of all shards continues.
 *
 * @param byShard a shard that is not among them has been searched to its end
 */
public record PageCursor(SortedMap<Integer, SearchCursor> byShard) {
    public static final int MAX_TEXT_BYTES = Shards.MAX * 21;

    private static final String SEPARATOR = ".";

    public static PageCursor start(int shardCount) {
        SortedMap<Integer, SearchCursor> byShard = new TreeMap<>();
        IntStream.range(0, shardCount).forEach(shard -> byShard.put(shard, SearchCursor.START));
        return new PageCursor(byShard);
    }

    /** Null if the text is not a cursor. */
    public static @Nullable PageCursor parse(String text) {
        SortedMap<Integer, SearchCursor> byShard = new TreeMap<>();
        String[] parts = text.split(Pattern.quote(SEPARATOR), -1);
        for (int shard = 0; shard < parts.length; shard++) {
            SearchCursor part = SearchCursor.parse(parts[shard]);
            if (part != null) {
                byShard.put(shard, part);
            } else if (!parts[shard].isEmpty()) {
                return null;
            }
        }
        return byShard.isEmpty() ? null : new PageCursor(byShard);
    }

    @Override
    public String toString() {
        return IntStream.rangeClosed(0, byShard.lastKey())
                .mapToObj(shard -> Objects.toString(byShard.get(shard), ""))
                .collect(Collectors.joining(SEPARATOR));
    }
}
