package dev.waypost.engine;

import dev.waypost.engine.delay.DelayedIds;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.list.Family;
import dev.waypost.engine.list.ListFacts;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Numbers;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Snapshots;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.Listing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A standby's whole state as items that can be compared between nodes, whatever their pages and map orders. */
public final class Inventory {
    private final Map<List<?>, Integer> countByItem = new HashMap<>();

    /** No index page may be on its way to disk. */
    public Inventory(Standby standby) {
        State state = standby.state;
        addFacts(state.snapshot());
        state.queues.all().forEach(this::addQueue);
        for (Family family : Family.values()) {
            listsOf(state, family).listings().forEach(list -> add(family, elementsOf(list)));
        }
    }

    /** The items that only one of the two has, or that one has more often. */
    public List<String> differencesFrom(Inventory other) {
        Map<List<?>, Integer> surplus = new HashMap<>(countByItem);
        other.countByItem.forEach((item, count) -> surplus.merge(item, -count, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        return surplus.entrySet().stream()
                .map(item -> (item.getValue() > 0 ? "extra " : "missing ") + item.getKey())
                .sorted()
                .toList();
    }

    private void addFacts(Snapshot snapshot) {
        for (Decoder in = Snapshots.complete(snapshot); in.hasMore(); ) {
            FactKind kind = FactKind.of(in.smallNumber());
            byte[] fact = in.bytes();
            // These two name pages, of which each node has its own.
            switch (kind) {
                case LANES_RESTORED -> {}
                case LIST_RESTORED -> {
                    ListFacts.Restored list = ListFacts.Restored.read(new Decoder(fact));
                    add(kind, list.list(), list.state().head());
                }
                // Each node drops expired cells at its own restarts.
                case DELAYED_IDS_RESTORED ->
                    add(kind, DelayedIds.Restored.read(new Decoder(fact)).count());
                default -> add(kind, HexFormat.of().formatHex(fact));
            }
        }
    }

    private void addQueue(Queue queue) {
        add(queue.name(), queue.queuedCount(), queue.queuedBytes(), queue.deadLetterCount());
        for (Lane lane : queue.lanes()) {
            String name = queue.name() + " at priority " + lane.priority();
            add(name, lane.tail(), elementsOf(lane.listing()));
            add(name, "holes", offsetsOf(lane, lane.holes()));
            add(name, "retrying", offsetsOf(lane, lane.parking().retrying()));
            add(name, "retrying bytes", queue.retryingBytes());
            add(name, "blocked", offsetsOf(lane, lane.parking().blocked()));
        }
    }

    private void add(Object... parts) {
        countByItem.merge(Arrays.asList(parts), 1, Integer::sum);
    }

    private static List<Long> offsetsOf(Lane lane, Numbers offsets) {
        return LongStream.range(0, lane.tail())
                .filter(offsets::contains)
                .boxed()
                .toList();
    }

    private static <E> List<E> elementsOf(Listing<E> listing) {
        List<E> elements = new ArrayList<>();
        listing.forEach((offset, element) -> elements.add(element), unreadable -> {
            throw unreadable;
        });
        return elements;
    }

    private static PagedLists<?> listsOf(State state, Family family) {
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
        };
    }
}
