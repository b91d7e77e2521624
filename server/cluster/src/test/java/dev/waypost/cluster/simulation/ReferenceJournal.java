package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.ALL_JOURNALS_ARE_THE_SAME;
import static dev.waypost.engine.simulation.Invariant.A_PROMOTED_FOLLOWER_EQUALS_A_RECOVERY;

import dev.waypost.engine.ComparableState;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import dev.waypost.store.simulated.SimulatedDisk;
import dev.waypost.store.simulated.SimulatedExecutors;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * The journal that every node should have. It gets only the committed units, and is never compacted or truncated.
 */
final class ReferenceJournal {
    private final ClusterRunContext context;
    private final SimulatedDisk disk = new SimulatedDisk(0);
    private final JournalSegments segments = JournalSegments.find(disk);
    private final SegmentWriter files;
    private final NavigableMap<Long, Batch> batches = new TreeMap<>();

    ReferenceJournal(ClusterRunContext context) {
        this.context = context;
        SegmentWriter.createSegment(disk, segments, new SegmentHeader(0, context.nowMillis, 0));
        this.files = new SegmentWriter(
                disk,
                segments,
                context.settings.segmentBytes(),
                context.settings.retention()::endOfStep,
                context.nowMillis,
                new SplittableRandom(0));
    }

    long endAddress() {
        return files.address();
    }

    void add(List<Batch> units) {
        files.write(units, SegmentWriter.NO_ENTRY);
        units.forEach(batch -> batches.put(batch.position().address(), batch));
    }

    /** Compares a node's journal files from an address on. Of a packed one, only the bounds are left to compare. */
    void checkJournal(Store store, long fromAddress) {
        long journalEnd = store.journal().releasedAddress();
        ALL_JOURNALS_ARE_THE_SAME.check(journalEnd <= endAddress(), "more than was committed", journalEnd);
        List<Segment> own = store.segments().upTo(journalEnd).stream()
                .filter(segment -> segment.base() < journalEnd)
                .toList();
        for (Segment segment : own) {
            boolean isLast = segment.equals(own.get(own.size() - 1));
            long end = isLast ? journalEnd : segment.end();
            if (end >= fromAddress) {
                checkBounds(segment, end, isLast);
                if (!segment.packed()) {
                    checkBatches(store, segment, Math.max(fromAddress, segment.base()), end);
                }
            }
        }
    }

    /** The follower must have applied all that is committed, and have no index page on its way to disk. */
    void checkState(StandbyEngine follower, SimulatedDisk ownDisk) {
        ComparableState held = new ComparableState(follower);
        checkSame(held, disk, "a replay of the whole journal");
        SimulatedDisk restarted = ownDisk.copy();
        try (JournalFiles own =
                JournalFiles.openReplicated(restarted, context.settings, 0, new SplittableRandom(0), 0)) {
            own.writer().truncate(endAddress());
        }
        checkSame(held, restarted, "a restart");
    }

    private void checkBounds(Segment segment, long end, boolean isLast) {
        boolean isKnown = segments.all().stream()
                .anyMatch(known -> known.base() == segment.base()
                        && known.createdAtMillis() == segment.createdAtMillis()
                        && (known.end() == end || (isLast && (known.end() > end || known.end() == known.base()))));
        ALL_JOURNALS_ARE_THE_SAME.check(isKnown, "other bounds", segment);
    }

    private void checkBatches(Store store, Segment segment, long from, long to) {
        try (DiskFile file = store.disk().open(segment.fileName())) {
            for (Batch batch : batches.subMap(from, to).values()) {
                int itemBytes = batch.items().remaining();
                ByteBuffer items = file.read(segment.filePosition(batch.end().address() - itemBytes), itemBytes);
                ALL_JOURNALS_ARE_THE_SAME.check(items.equals(batch.items()), "other bytes", batch.position());
            }
        }
    }

    private void checkSame(ComparableState held, SimulatedDisk source, String recovery) {
        Store store = new Store(
                source.copy(),
                StoreSettings.withRetention(context.settings.retention()),
                new SimulatedExecutors(0).executors(),
                new SplittableRandom(0),
                context.nowMillis);
        List<String> differences = held.differencesFrom(new ComparableState(new StandbyEngine(store)));
        A_PROMOTED_FOLLOWER_EQUALS_A_RECOVERY.check(differences.isEmpty(), "compared with " + recovery, differences);
    }
}
