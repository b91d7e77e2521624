package dev.waypost.engine.shelf;

import dev.waypost.store.Store;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages that are no longer in the journal's memory, ahead of need and on the store's read threads. All readers
 * share one memory budget.
 */
final class ColdReads {
    private static final long BUDGET_BYTES = 24 << 20;
    private static final int MAX_READS_UNDER_WAY = 8;

    private final Store store;
    /** The least recently used first. */
    private final Map<Shelf.Reader, ReadAhead> windows = new LinkedHashMap<>(16, 0.75f, true);

    private final Set<Shelf.Reader> waitingForTurn = new LinkedHashSet<>();
    private long heldBytes;
    private int readsUnderWay;

    ColdReads(Store store) {
        this.store = store;
    }

    byte @Nullable [] take(Shelf.Reader reader, Entry entry, Supplier<Stream<Entry>> upcoming) {
        ReadAhead window = windows.computeIfAbsent(reader, unused -> new ReadAhead());
        byte[] stored = window.take(entry.address());
        if (stored != null) {
            heldBytes -= stored.length;
            if (window.isHalfUsed() && mayRead(window)) {
                read(reader, window, upcoming.get().skip(1));
            }
        } else if (window.unreadable(entry.address()) != null) {
            return null;
        } else if (mayRead(window)) {
            read(reader, window, upcoming.get());
        } else if (!window.reading) {
            waitingForTurn.add(reader);
        }
        return stored;
    }

    @Nullable
    Unreadable unreadable(Shelf.Reader reader, Entry entry) {
        ReadAhead window = windows.get(reader);
        return window == null ? null : window.unreadable(entry.address());
    }

    /** Call when a damaged message is set aside, so that it is read afresh if it comes back to its queue. */
    void forgetUnreadable(Shelf.Reader reader, Entry entry) {
        Optional.ofNullable(windows.get(reader)).ifPresent(window -> window.forgetUnreadable(entry.address()));
    }

    void forget(Shelf.Reader reader) {
        waitingForTurn.remove(reader);
        ReadAhead window = windows.remove(reader);
        if (window != null) {
            heldBytes -= window.heldBytes();
        }
    }

    private boolean mayRead(ReadAhead window) {
        return !window.reading && readsUnderWay < MAX_READS_UNDER_WAY;
    }

    private void read(Shelf.Reader reader, ReadAhead window, Stream<Entry> upcoming) {
        List<Extent> wanted = window.choose(upcoming, entry -> !store.journal().isInMemory(entry.address()));
        if (wanted.isEmpty()) {
            return;
        }
        window.reading = true;
        readsUnderWay++;
        store.workers().reads().execute(() -> {
            Long2ObjectHashMap<byte[]> contents = store.blobs().readPresent(wanted);
            Map<Long, Unreadable> missing = new HashMap<>();
            wanted.stream()
                    .filter(blob -> !contents.containsKey(blob.address()))
                    .forEach(blob -> missing.put(blob.address(), Unreadable.read(blob, store.blobs())));
            store.workers().engine().execute(() -> arrived(reader, window, contents, missing));
        });
    }

    private void arrived(
            Shelf.Reader reader, ReadAhead window, Long2ObjectHashMap<byte[]> contents, Map<Long, Unreadable> missing) {
        window.reading = false;
        readsUnderWay--;
        makeRoom();
        if (windows.get(reader) == window) {
            heldBytes += window.fill(contents, missing);
        }
        // Readers that have waited go first, so that a few busy queues cannot take every read.
        waitingForTurn.forEach(Shelf.Reader::wake);
        waitingForTurn.clear();
        reader.wake();
    }

    private void makeRoom() {
        for (Iterator<ReadAhead> oldest = windows.values().iterator(); heldBytes > BUDGET_BYTES; ) {
            ReadAhead window = oldest.next();
            heldBytes -= window.heldBytes();
            if (window.reading) {
                window.clear();
            } else {
                oldest.remove();
            }
        }
    }
}
