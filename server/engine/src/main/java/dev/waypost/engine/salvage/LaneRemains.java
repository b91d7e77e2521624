package dev.waypost.engine.salvage;

import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Numbers;
import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Listing;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The live messages of one priority level, by offset. Those that were in the ready index at the gap stay there; all
 * others are in memory. A fact names its message's offset and entry, so it can be applied here whatever was lost
 * before it.
 */
final class LaneRemains {
    private final int priority;
    private final NavigableMap<Long, Kept> outOfLine = new TreeMap<>();
    private Numbers gone = new Numbers();
    private @Nullable Listing<Entry> line;
    private long parkedCount;
    private long firstLate;

    private long tail;
    private long lateSeen;

    LaneRemains(int priority) {
        this.priority = priority;
    }

    /** The caller adds the level's parked, unacked and dead-lettering messages. */
    LaneRemains(Lane lane) {
        this(lane.priority());
        this.line = lane.listing();
        this.gone = lane.holes().copy();
        this.parkedCount =
                lane.parking().blocked().size() + lane.parking().retrying().size();
        this.firstLate = lane.tail();
        this.tail = lane.tail();
        lane.returned().forEach(place -> put(Kept.ready(place)));
    }

    void put(Kept kept) {
        see(kept.place().offset());
        outOfLine.put(kept.place().offset(), kept);
    }

    void append(Entry entry) {
        put(Kept.ready(new Place(priority, tail, entry)));
    }

    void putParked(Kept kept) {
        parkedCount--;
        put(kept);
    }

    void remove(long offset) {
        see(offset);
        outOfLine.remove(offset);
        if (!gone.contains(offset)) {
            gone.add(offset);
        }
    }

    void purge() {
        outOfLine.values().removeIf(kept -> !kept.isOut() && kept.death() == null);
        line = null;
        parkedCount = 0;
        firstLate = tail;
        lateSeen = 0;
    }

    /** How many parked messages no intact list entry leads to. */
    long unlistedCount() {
        return parkedCount;
    }

    /** How many offsets must have been assigned after the gap, although no fact names them. */
    long unseenCount() {
        return tail - firstLate - lateSeen;
    }

    boolean hasMessagesOutOfLine() {
        return !outOfLine.isEmpty();
    }

    /**
     * Visits every message once, in the order of enqueueing. The holder of an order key comes before the key's
     * other messages, as a redriven message does.
     */
    void drain(LongUnaryOperator holderOfKey, Consumer<Kept> action) {
        Consumer<Kept> holderFirst = kept -> {
            long key = kept.entry().orderKey();
            Kept holder = kept.entry().isKeyed() ? outOfLine.get(holderOfKey.applyAsLong(key)) : null;
            if (holder != null && holder.entry().orderKey() == key) {
                remove(holder.place().offset());
                action.accept(holder);
            }
            action.accept(kept);
        };
        if (line != null) {
            line.forEach(
                    (offset, entry) -> {
                        drainBelow(offset, holderFirst);
                        if (!gone.contains(offset) && !outOfLine.containsKey(offset)) {
                            holderFirst.accept(Kept.ready(new Place(priority, offset, entry)));
                        }
                        return true;
                    },
                    Remains::rethrow);
        }
        drainBelow(Long.MAX_VALUE, holderFirst);
    }

    private void drainBelow(long offset, Consumer<Kept> action) {
        while (!outOfLine.isEmpty() && outOfLine.firstKey() < offset) {
            action.accept(outOfLine.pollFirstEntry().getValue());
        }
    }

    private void see(long offset) {
        tail = Math.max(tail, offset + 1);
        if (offset >= firstLate && !outOfLine.containsKey(offset) && !gone.contains(offset)) {
            lateSeen++;
        }
    }
}
