package dev.waypost.engine;

import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.feature.delay.DelayedIdSketch;
import dev.waypost.engine.queue.CompressedLongSet;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.ListFacts;
import dev.waypost.engine.storage.ListFamily;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.store.checkpoint.SnapshotsForTests;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.IndexListing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** A standby's whole state as items that can be compared between nodes, whatever their pages and map orders. */
public final class ComparableState {
    private final Map<List<?>, Integer> countByItem = new HashMap<>();

    /** No index page may be on its way to disk. */
    public ComparableState(StandbyEngine standby) {
        DurableState state = standby.state;
        forEachFact(standby, this::addFact);
        state.queues.all().forEach(this::addQueue);
        for (ListFamily family : ListFamily.values()) {
            listsOf(state, family).listings().forEach(list -> add(family, elementsOf(list)));
        }
    }

    /** Passes on the facts that a checkpoint would have. */
    public static void forEachFact(StandbyEngine standby, BiConsumer<FactKind, byte[]> action) {
        for (Decoder in = SnapshotsForTests.complete(standby.state.snapshot()); in.hasMore(); ) {
            action.accept(FactKind.of(in.smallNumber()), in.bytes());
        }
    }

    /** The items that only one of the two has, or that one has more often. */
    public List<String> differencesFrom(ComparableState other) {
        Map<List<?>, Integer> surplus = new HashMap<>(countByItem);
        other.countByItem.forEach((item, count) -> surplus.merge(item, -count, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        return surplus.entrySet().stream()
                .map(item -> (item.getValue() > 0 ? "extra " : "missing ") + item.getKey())
                .sorted()
                .toList();
    }

    private void addFact(FactKind kind, byte[] fact) {
        // These two name pages, of which each node has its own.
        switch (kind) {
            case LEVELS_RESTORED -> {}
            case LIST_RESTORED -> {
                ListFacts.ListRestored list = ListFacts.ListRestored.read(new Decoder(fact));
                add(kind, list.list(), list.state().head());
            }
            // Each node drops expired cells at its own restarts.
            case DELAYED_IDS_RESTORED ->
                add(
                        kind,
                        DelayedIdSketch.DelayedIdsRestored.read(new Decoder(fact))
                                .count());
            default -> add(kind, HexFormat.of().formatHex(fact));
        }
    }

    private void addQueue(Queue queue) {
        add(queue.name(), queue.queuedCount(), queue.queuedBytes(), queue.deadLetterCount());
        for (PriorityLevel level : queue.levels()) {
            String name = queue.name() + " at priority " + level.priority();
            add(name, level.tail(), elementsOf(level.listing()));
            add(name, "holes", offsetsOf(level, level.holes()));
            add(name, "retrying", offsetsOf(level, level.parked().retrying()));
            add(name, "retrying bytes", queue.retryingBytes());
            add(name, "blocked", offsetsOf(level, level.parked().blocked()));
        }
    }

    private void add(Object... parts) {
        countByItem.merge(Arrays.asList(parts), 1, Integer::sum);
    }

    public static DurableState stateOf(StandbyEngine standby) {
        return standby.state;
    }

    private static List<Long> offsetsOf(PriorityLevel level, CompressedLongSet offsets) {
        return LongStream.range(0, level.tail())
                .filter(offsets::contains)
                .boxed()
                .toList();
    }

    private static <E> List<E> elementsOf(IndexListing<E> listing) {
        List<E> elements = new ArrayList<>();
        listing.forEach((offset, element) -> elements.add(element), unreadable -> {
            throw unreadable;
        });
        return elements;
    }

    private static PagedLists<?> listsOf(DurableState state, ListFamily family) {
        return switch (family) {
            case DELAY_TIMERS -> state.delayTimers;
            case RETRY_TIMERS -> state.retryTimers;
            case EXPIRY_TIMERS -> state.expiryTimers;
            case EXPIRIES_DUE -> state.expiriesDue;
            case RETRIES_DUE -> state.retriesDue;
            case BLOCKED_BY_KEY -> state.blockedByKey;
            case SEEN_IDS -> state.seenIds;
            case CANCELLED_IDS -> state.cancelledIds;
            case DECISIONS -> state.decisions;
            case OUTBOX -> state.outbox;
        };
    }
}
