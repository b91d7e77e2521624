package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.ReadFailure;
import dev.waypost.store.segment.Segment;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The housekeeping thread's work for each checkpoint: repairs index pages, writes the file, compacts and scrubs. */
public final class Housekeeping {
    private static final long RETRY_MILLIS = 10_000;

    private final Disk disk;
    private final JournalSegments segments;
    private final PageFiles pages;
    private final DamageLog damage;
    private final Compaction compaction;
    private final Scrubber scrubber;
    private long pinCount;

    public Housekeeping(Disk disk, JournalSegments segments, PageFiles pages, DamageLog damage, Retention retention) {
        BlobReader blobs = new BlobReader(segments, damage);
        this.disk = disk;
        this.segments = segments;
        this.pages = pages;
        this.damage = damage;
        this.compaction = new Compaction(disk, segments, pages, blobs, retention);
        this.scrubber = new Scrubber(segments, pages, blobs, damage);
    }

    /**
     * The journal must be synced up to the position, and the snapshot's pages written.
     *
     * @param pinnedAddress no segment that reaches beyond it may change
     * @return the time at which more work falls due, even on an idle broker
     */
    long checkpointAndCompact(
            JournalPosition position, Snapshot snapshot, long pinnedAddress, long shortfallBytes, long nowMillis) {
        if (pages.needsRepair()) {
            IndexRebuild.run(disk, segments, pages, snapshot, position.address());
        }
        long limitAddress = Math.min(position.address(), pinnedAddress);
        Optional<Compaction.Plan> plan = unlessUnreadable(
                () -> compaction.plan(snapshot, position.address(), limitAddress, shortfallBytes, nowMillis));
        checkpoint(position, snapshot, segment -> plan.isPresent() && plan.get().deletes(segment));
        long compactAtMillis = plan.flatMap(it -> unlessUnreadable(it::execute)).orElse(nowMillis + RETRY_MILLIS);
        long scrubAtMillis =
                unlessUnreadable(() -> scrubber.stepIfDue(snapshot, nowMillis)).orElse(nowMillis + RETRY_MILLIS);
        return pages.needsRepair() ? nowMillis : Math.min(compactAtMillis, scrubAtMillis);
    }

    /** Call it right after the checkpoint at this position. Copies its file, which the next checkpoint replaces. */
    CheckpointPin.PinnedFiles pinFilesAt(JournalPosition position) {
        String copyName = CheckpointFile.NAME + ".pinned-" + ++pinCount + Disk.TEMP_SUFFIX;
        try (DiskFile checkpoint = disk.open(CheckpointFile.NAME);
                DiskFile copy = disk.create(copyName)) {
            checkpoint.forEachChunk(0, checkpoint.size(), chunk -> copy.write(copy.size(), chunk));
        }
        return new CheckpointPin.PinnedFiles(
                disk,
                copyName,
                position.address(),
                pages.fileNames(),
                segments.all().stream()
                        .filter(segment -> segment.base() <= position.address())
                        .toList());
    }

    private <T> Optional<T> unlessUnreadable(Supplier<T> walk) {
        try {
            return Optional.of(walk.get());
        } catch (ReadFailure failure) {
            damage.report(failure.fault());
            return Optional.empty();
        } catch (Compaction.IncompleteWalk damagedPage) {
            return Optional.empty();
        }
    }

    void checkpoint(JournalPosition position, Snapshot snapshot, Predicate<Segment> dead) {
        List<Segment> needed = segments.all().stream()
                .filter(segment -> segment.base() <= position.address() && !dead.test(segment))
                .toList();
        pages.sync();
        CheckpointFile.write(disk, position, needed, snapshot);
    }
}
