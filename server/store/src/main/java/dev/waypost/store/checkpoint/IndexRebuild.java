package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.index.PageRepair;
import dev.waypost.store.journal.BatchRange;
import dev.waypost.store.journal.SegmentCursor;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import java.util.List;
import java.util.function.Consumer;

/** Rebuilds the damaged elements of a checkpoint's indexes, reading the journal backwards until all are found. */
final class IndexRebuild {
    private final Disk disk;
    private final Snapshot snapshot;
    private final PageRepair repair;
    /** From here up to the checkpoint, every fact has been read. */
    private long contiguousFrom;

    private IndexRebuild(Disk disk, Snapshot snapshot, PageRepair repair, long checkpointAddress) {
        this.disk = disk;
        this.snapshot = snapshot;
        this.repair = repair;
        this.contiguousFrom = checkpointAddress;
    }

    static void run(Disk disk, JournalSegments segments, PageFiles pages, Snapshot snapshot, long checkpointAddress) {
        PageRepair repair = new PageRepair(pages);
        snapshot.forEachIndex(repair::verify);
        IndexRebuild rebuild = new IndexRebuild(disk, snapshot, repair, checkpointAddress);
        List<Segment> all = segments.all();
        for (int i = all.size() - 1; i >= 0 && !repair.isDone(); i--) {
            Segment segment = all.get(i);
            long end = i == all.size() - 1 ? checkpointAddress : Math.min(segment.end(), checkpointAddress);
            if (!segment.packed() && segment.base() < end) {
                rebuild.readFrom(Segment.unpacked(segment.base(), end, 0));
            }
        }
        repair.finish();
    }

    private void readFrom(Segment segment) {
        List<BatchRange> ranges;
        try (SegmentCursor batches = new SegmentCursor(disk, segment)) {
            ranges = batches.ranges();
        } catch (StoreException unreadable) {
            // An unreadable segment is a gap in the journal like any other.
            return;
        }
        try (SegmentCursor batches = new SegmentCursor(disk, segment)) {
            for (int i = ranges.size() - 1; i >= 0; i--) {
                if (ranges.get(i).intact()) {
                    readFrom(batches, ranges.get(i));
                }
            }
        }
    }

    private void readFrom(SegmentCursor batches, BatchRange range) {
        Consumer<PageRepair.Appends> appends =
                found -> batches.replay(range.from(), range.to(), snapshot.readerOf(found), bytes -> {});
        if (range.to() == contiguousFrom) {
            repair.repairCountingBack(appends);
            contiguousFrom = range.from();
        } else {
            repair.repairByOffset(appends);
        }
    }
}
