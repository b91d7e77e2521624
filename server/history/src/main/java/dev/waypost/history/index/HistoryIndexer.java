package dev.waypost.history.index;

import dev.waypost.store.Store;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Segment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the search index up to date with the journal. Thread-safe. */
public final class HistoryIndexer {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryIndexer.class);

    private final Store store;
    private final Disk disk;
    private final NavigableMap<Long, SearchFile> files = new TreeMap<>();
    /** The bases of the segments that cannot be read. History begins after the last of them. */
    private final Set<Long> damagedSegments = new HashSet<>();

    private @Nullable SegmentIndexBuilder builder;
    private boolean opened;

    public HistoryIndexer(Store store) {
        this.store = store;
        this.disk = store.disk();
    }

    /** Indexes what has been appended to the journal, and returns a snapshot of the whole history. */
    public synchronized HistorySnapshot update(BooleanSupplier isRunning) {
        if (!opened) {
            disk.list().stream().filter(SearchFile.NAME.asMatchPredicate()).forEach(this::open);
            opened = true;
        }
        store.segments().takeRepaired().forEach(this::indexAgain);
        // The address is read first, so all listed segments but the last are complete, and the last reaches it.
        long released = store.journal().releasedAddress();
        List<Segment> segments = store.segments().all().stream()
                .filter(segment -> segment.base() <= released)
                .toList();
        int first = segments.size() - 1;
        while (first > 0
                && !segments.get(first - 1).packed()
                && segments.get(first - 1).end() == segments.get(first).base()) {
            first--;
        }
        deleteObsoleteFiles(segments);
        List<SegmentIndex> indexes = new ArrayList<>();
        for (int i = first; i < segments.size() && isRunning.getAsBoolean(); i++) {
            Segment segment = segments.get(i);
            SegmentIndex index = i < segments.size() - 1
                    ? index(segment, true)
                    : index(Segment.unpacked(segment.base(), released, 0), false);
            if (index == null) {
                indexes.clear();
            } else {
                indexes.add(index);
            }
        }
        long start = indexes.isEmpty() ? released : indexes.get(0).segment().base();
        List<Segment> older =
                segments.stream().filter(segment -> segment.base() < start).toList();
        List<SegmentIndex> olderIndexes = List.copyOf(files.headMap(start).values());
        return new HistorySnapshot(store, indexes, released, older, olderIndexes, isRunning, this::dropIndexOf);
    }

    /** Drops the index of a segment that was damaged after indexing. The next update indexes it around the damage. */
    private synchronized void dropIndexOf(Segment segment) {
        Optional.ofNullable(files.get(segment.base())).ifPresent(SearchFile::delete);
        indexAgain(segment.base());
    }

    /** The search file stays for the searches that are under way, until the next replaces it. */
    private void indexAgain(long base) {
        damagedSegments.remove(base);
        files.remove(base);
        builder = builder != null && builder.base() == base ? null : builder;
    }

    private void open(String name) {
        try {
            SearchFile file = SearchFile.open(disk, name);
            files.put(file.segment().base(), file);
        } catch (StoreException damaged) {
            LOG.warn("making a search file again: {}", damaged.getMessage());
            disk.delete(name);
        }
    }

    /** Deletes outdated search files. A file outlives its segment's facts while it can lead to a stored message. */
    private void deleteObsoleteFiles(List<Segment> segments) {
        NavigableMap<Long, Segment> byBase = new TreeMap<>();
        segments.forEach(segment -> byBase.put(segment.base(), segment));
        for (SearchFile file : List.copyOf(files.values())) {
            Segment indexed = file.segment();
            Segment own = byBase.get(indexed.base());
            Map.Entry<Long, Segment> nearest = byBase.floorEntry(indexed.base());
            // Recovery may have cut a segment that was complete.
            boolean changed = indexed.base() >= byBase.lastKey() || (own != null && own.end() != indexed.end());
            if (file.isDamaged()
                    || changed
                    || nearest == null
                    || nearest.getValue().end() <= file.lowestMessageAddress()) {
                file.delete();
                files.remove(indexed.base());
            }
        }
    }

    /** Null if the segment cannot be read: it is damaged, or compaction has just taken it. */
    private @Nullable SegmentIndex index(Segment segment, boolean isComplete) {
        if (files.containsKey(segment.base()) || damagedSegments.contains(segment.base())) {
            return files.get(segment.base());
        }
        SegmentIndexBuilder current =
                builder != null && builder.base() == segment.base() ? builder : new SegmentIndexBuilder(store, segment);
        SegmentIndexBuilder.InMemoryIndex inMemory;
        try {
            inMemory = current.advance(segment);
        } catch (StoreException failure) {
            if (store.segments().hasUnpacked(segment.base())) {
                LOG.warn("history begins after {}: {}", segment.fileName(), failure.getMessage());
                store.damage().report(failure.asFaultOf(segment.fileName()));
                damagedSegments.add(segment.base());
            }
            builder = null;
            return null;
        }
        if (!isComplete) {
            builder = current;
            return inMemory;
        }
        SearchFile file = SearchFile.write(disk, inMemory);
        files.put(segment.base(), file);
        return file;
    }
}
