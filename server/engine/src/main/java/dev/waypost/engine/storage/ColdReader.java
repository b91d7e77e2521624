package dev.waypost.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.Store;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages that are no longer in the journal's memory, ahead of need and on the store's read threads. All readers
 * of all shards share one memory budget.
 */
final class ColdReader {
    private static final long BUDGET_BYTES = 24 << 20;
    private static final int MAX_READS_UNDER_WAY = 8;

    private final Store store;
    private final IntSupplier shardCount;
    /** The least recently used first. */
    private final Map<MessageStore.Reader, ReadAheadWindow> windows = new LinkedHashMap<>(16, 0.75f, true);

    /** The readers that found every read under way, in order of arrival, each with what it wants. */
    private final Map<MessageStore.Reader, Supplier<Stream<IndexEntry>>> waitingForTurn = new LinkedHashMap<>();

    private long heldBytes;
    private int readsUnderWay;

    ColdReader(Store store, IntSupplier shardCount) {
        this.shardCount = shardCount;
        this.store = store;
    }

    byte @Nullable [] take(MessageStore.Reader reader, IndexEntry entry, Supplier<Stream<IndexEntry>> upcoming) {
        ReadAheadWindow window = windows.computeIfAbsent(reader, unused -> new ReadAheadWindow());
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
            waitingForTurn.put(reader, upcoming);
        }
        return stored;
    }

    @Nullable
    UnreadableMessage unreadable(MessageStore.Reader reader, IndexEntry entry) {
        ReadAheadWindow window = windows.get(reader);
        return window == null ? null : window.unreadable(entry.address());
    }

    /** Call when a damaged message is set aside, so that it is read afresh if it comes back to its queue. */
    void clearUnreadable(MessageStore.Reader reader, IndexEntry entry) {
        Optional.ofNullable(windows.get(reader)).ifPresent(window -> window.clearUnreadable(entry.address()));
    }

    void removeReader(MessageStore.Reader reader) {
        waitingForTurn.remove(reader);
        ReadAheadWindow window = windows.remove(reader);
        if (window != null) {
            heldBytes -= window.heldBytes();
        }
    }

    private boolean mayRead(ReadAheadWindow window) {
        return !window.reading && readsUnderWay < MAX_READS_UNDER_WAY;
    }

    private void read(MessageStore.Reader reader, ReadAheadWindow window, Stream<IndexEntry> upcoming) {
        List<Extent> wanted = window.choose(upcoming, entry -> !store.journal().isInMemory(entry.address()));
        if (wanted.isEmpty()) {
            return;
        }
        window.reading = true;
        readsUnderWay++;
        store.executors().reads().execute(() -> {
            Long2ObjectHashMap<byte[]> contents = store.blobs().readLive(wanted);
            Map<Long, UnreadableMessage> missing = new HashMap<>();
            wanted.stream()
                    .filter(blob -> !contents.containsKey(blob.address()))
                    .forEach(blob -> missing.put(blob.address(), UnreadableMessage.read(blob, store.blobs())));
            store.executors().engine().execute(() -> arrived(reader, window, contents, missing));
        });
    }

    private void arrived(
            MessageStore.Reader reader,
            ReadAheadWindow window,
            Long2ObjectHashMap<byte[]> contents,
            Map<Long, UnreadableMessage> missing) {
        window.reading = false;
        readsUnderWay--;
        makeRoom();
        if (windows.get(reader) == window) {
            heldBytes += window.fill(contents, missing);
        }
        // Readers that have waited go first, so that a few busy queues cannot take every read.
        while (readsUnderWay < MAX_READS_UNDER_WAY && !waitingForTurn.isEmpty()) {
            giveTurn(waitingForTurn.keySet().iterator().next());
        }
        reader.wake();
    }

    /** Reads for a waiting reader, which is woken only once it has its messages. Thousands of queues may wait. */
    private void giveTurn(MessageStore.Reader reader) {
        Supplier<Stream<IndexEntry>> upcoming = requireNonNull(waitingForTurn.remove(reader));
        ReadAheadWindow window = windows.computeIfAbsent(reader, unused -> new ReadAheadWindow());
        if (!window.reading) {
            read(reader, window, upcoming.get());
        }
        if (!window.reading) {
            reader.wake();
        }
    }

    private void makeRoom() {
        for (Iterator<ReadAheadWindow> oldest = windows.values().iterator();
                heldBytes > BUDGET_BYTES / shardCount.getAsInt(); ) {
            ReadAheadWindow window = oldest.next();
            heldBytes -= window.heldBytes();
            if (window.reading) {
                window.clear();
            } else {
                oldest.remove();
            }
        }
    }
}
