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
 * The live messages of one lane, by offset. Those in line when facts went missing stay in their index; all others are
 * in memory. A fact names its message's offset and entry, so it can be applied here whatever was missed before it.
 */
final class LaneRemains {
    private final int priority;
    private final NavigableMap<Long, Kept> outOfLine = new TreeMap<>();
    private Numbers gone = new Numbers();
    private @Nullable Listing<Entry> line;
    private long parkedCount;
    /** The offsets from here on were given out after facts went missing. */
    private long firstLate;

    private long tail;
    private long lateSeen;

    LaneRemains(int priority) {
        this.priority = priority;
    }

    /** The caller adds its parked, out and dying messages. */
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

    /** Parked messages that no list leads to. */
    long unlistedCount() {
        return parkedCount;
    }

    /** Offsets that must have been given out, and that no fact names. */
    long unseenCount() {
        return tail - firstLate - lateSeen;
    }

    boolean hasMessagesOutOfLine() {
        return !outOfLine.isEmpty();
    }

    /**
     * Hands over every message, once, in the order of entering; but the holder of a key goes before others of its key,
     * as a redriven message does.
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
