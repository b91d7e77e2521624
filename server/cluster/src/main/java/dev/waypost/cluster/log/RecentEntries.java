package dev.waypost.cluster.log;

import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last entries with batches, so that neither a follower nor a broker that keeps up reads files. Thread-safe. */
final class RecentEntries {
    private static final int MAX_BYTES = 2 * ReplicatedEntry.MAX_BYTES;
    private static final int MAX_COUNT = 1024;

    private final ArrayDeque<Kept> kept = new ArrayDeque<>();
    private long sizeBytes;

    private record Kept(ReplicatedEntry entry, List<Batch> batches) {
        long address() {
            return batches.get(0).position().address();
        }
    }

    synchronized void add(ReplicatedEntry entry, List<Batch> batches) {
        kept.addLast(new Kept(entry, batches));
        sizeBytes += entry.data().remaining();
        while (sizeBytes > MAX_BYTES || kept.size() > MAX_COUNT) {
            sizeBytes -= kept.removeFirst().entry().data().remaining();
        }
    }

    synchronized void removeFrom(long address) {
        while (!kept.isEmpty() && kept.getLast().address() >= address) {
            sizeBytes -= kept.removeLast().entry().data().remaining();
        }
    }

    synchronized boolean hasAllAfter(long index) {
        return !kept.isEmpty() && kept.getFirst().entry().index() <= index + 1;
    }

    synchronized @Nullable ByteBuffer data(long index) {
        for (Iterator<Kept> newestFirst = kept.descendingIterator(); newestFirst.hasNext(); ) {
            ReplicatedEntry entry = newestFirst.next().entry();
            if (entry.index() <= index) {
                return entry.index() == index ? entry.data() : null;
            }
        }
        return null;
    }

    /** Null unless it has them all. */
    synchronized @Nullable Collection<Batch> batchesBetween(long from, long to) {
        ArrayDeque<Batch> found = new ArrayDeque<>();
        for (Iterator<Kept> newestFirst = kept.descendingIterator(); newestFirst.hasNext(); ) {
            List<Batch> batches = newestFirst.next().batches();
            for (int i = batches.size() - 1; i >= 0; i--) {
                long address = batches.get(i).position().address();
                if (address < to) {
                    found.addFirst(batches.get(i));
                }
                if (address == from) {
                    return found;
                }
            }
        }
        return null;
    }
}
