package dev.waypost.engine.storage;

import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The messages read for one queue and not yet taken. It reads little at first and twice as much each time, so when many
 * queues compete for memory and windows are evicted, few reads are wasted.
 */
final class ReadAheadWindow {
    private static final int FIRST_READ_BYTES = 16 << 10;
    private static final int MAX_READ_BYTES = 1 << 20;
    private static final int MAX_LOOK_AHEAD = 1024;

    boolean reading;
    private Long2ObjectHashMap<byte[]> contents = new Long2ObjectHashMap<>();
    private long heldBytes;
    private int readBytes = FIRST_READ_BYTES;
    private int countAfterFill;
    /**
     * The messages that the last read did not find. A message may be removed, and its file deleted, during the read, so
     * it counts as damaged only if it is asked for again.
     */
    private Map<Long, UnreadableMessage> missing = new HashMap<>();

    byte @Nullable [] take(long address) {
        byte[] stored = contents.remove(address);
        heldBytes -= stored == null ? 0 : stored.length;
        return stored;
    }

    @Nullable
    UnreadableMessage unreadable(long address) {
        return missing.get(address);
    }

    void clearUnreadable(long address) {
        missing.remove(address);
    }

    /** True once between two fills. */
    boolean isHalfUsed() {
        return contents.size() == countAfterFill / 2;
    }

    long heldBytes() {
        return heldBytes;
    }

    List<Extent> choose(Stream<IndexEntry> upcoming, Predicate<IndexEntry> isCold) {
        List<Extent> wanted = new ArrayList<>();
        long wantedBytes = 0;
        for (IndexEntry entry : upcoming.limit(MAX_LOOK_AHEAD).toList()) {
            if (wantedBytes < readBytes && isCold.test(entry) && !contents.containsKey(entry.address())) {
                wanted.add(entry.extent());
                wantedBytes += entry.sizeBytes();
            }
        }
        return wanted;
    }

    /** Returns by how many bytes the window grew. */
    long fill(Long2ObjectHashMap<byte[]> read, Map<Long, UnreadableMessage> notRead) {
        long before = heldBytes;
        missing = notRead;
        read.values().forEach(stored -> heldBytes += stored.length);
        contents.putAll(read);
        countAfterFill = contents.size();
        readBytes = Math.min(2 * readBytes, MAX_READ_BYTES);
        return heldBytes - before;
    }

    void clear() {
        contents = new Long2ObjectHashMap<>();
        heldBytes = 0;
    }
}
