package dev.waypost.salvage;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.MovedOffsets;
import dev.waypost.engine.queue.CompressedLongSet;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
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
final class SalvagedLevel {
    private final int priority;
    private final NavigableMap<Long, SalvagedMessage> inMemory = new TreeMap<>();
    private CompressedLongSet gone = new CompressedLongSet();
    private @Nullable IndexListing<IndexEntry> readyIndex;
    private long parkedCount;
    private long firstOffsetAfterGap;

    private long tail;
    private long seenAfterGap;

    SalvagedLevel(int priority) {
        this.priority = priority;
    }

    /** The caller adds the level's parked, unacked and dead-lettering messages. */
    SalvagedLevel(PriorityLevel level) {
        this(level.priority());
        this.readyIndex = level.listing();
        this.gone = level.holes().copy();
        this.parkedCount =
                level.parked().blocked().size() + level.parked().retrying().size();
        this.firstOffsetAfterGap = level.tail();
        this.tail = level.tail();
        level.requeued().forEach(queued -> put(SalvagedMessage.ready(queued)));
    }

    void put(SalvagedMessage salvaged) {
        noteOffset(salvaged.queued().offset());
        inMemory.put(salvaged.queued().offset(), salvaged);
    }

    void append(IndexEntry entry) {
        put(SalvagedMessage.ready(new QueuedMessage(priority, tail, entry)));
    }

    void putParked(SalvagedMessage salvaged) {
        parkedCount--;
        put(salvaged);
    }

    void remove(long offset) {
        noteOffset(offset);
        inMemory.remove(offset);
        if (!gone.contains(offset)) {
            gone.add(offset);
        }
    }

    /** No message has had the offsets before this one. */
    void skipTo(long offset) {
        if (offset > tail) {
            seenAfterGap += offset - tail;
            tail = offset;
        }
    }

    void purge() {
        inMemory.values().removeIf(salvaged -> !salvaged.isUnacked() && salvaged.death() == null);
        readyIndex = null;
        parkedCount = 0;
        firstOffsetAfterGap = tail;
        seenAfterGap = 0;
    }

    /** How many parked messages no intact list entry leads to. */
    long unlistedCount() {
        return parkedCount;
    }

    /** How many offsets must have been assigned after the gap, although no fact names them. */
    long unseenCount() {
        return Math.max(0, tail - firstOffsetAfterGap - seenAfterGap);
    }

    boolean hasMessagesInMemory() {
        return !inMemory.isEmpty();
    }

    /**
     * Visits every message once, in the order of enqueueing. The holder of an order key comes before the key's
     * other messages, as a redriven message does.
     */
    void drain(LongUnaryOperator holderOfKey, Consumer<SalvagedMessage> action) {
        Consumer<SalvagedMessage> holderFirst = salvaged -> {
            long key = salvaged.entry().orderKey();
            SalvagedMessage holder = salvaged.entry().isKeyed() ? inMemory.get(holderOfKey.applyAsLong(key)) : null;
            if (holder != null && holder.entry().orderKey() == key) {
                remove(holder.queued().offset());
                action.accept(holder);
            }
            action.accept(salvaged);
        };
        if (readyIndex != null) {
            readyIndex.forEach(
                    (offset, entry) -> {
                        drainBelow(offset, holderFirst);
                        if (!gone.contains(offset) && !inMemory.containsKey(offset)) {
                            holderFirst.accept(SalvagedMessage.ready(new QueuedMessage(priority, offset, entry)));
                        }
                        return true;
                    },
                    SalvagedIndex::rethrow);
        }
        drainBelow(Long.MAX_VALUE, holderFirst);
    }

    private void drainBelow(long offset, Consumer<SalvagedMessage> action) {
        while (!inMemory.isEmpty() && inMemory.firstKey() < offset) {
            action.accept(inMemory.pollFirstEntry().getValue());
        }
    }

    private void noteOffset(long offset) {
        if (offset - MovedOffsets.identity(offset) > tail) {
            // The queue has moved here, and the fact that says where its offsets go on is lost.
            skipTo(offset);
        }
        tail = Math.max(tail, offset + 1);
        if (offset >= firstOffsetAfterGap && !inMemory.containsKey(offset) && !gone.contains(offset)) {
            seenAfterGap++;
        }
    }
}
