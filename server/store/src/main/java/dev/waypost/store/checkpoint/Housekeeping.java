package dev.waypost.store.checkpoint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.index.PageFetch;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.repair.SegmentVerifier;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.ReadFailure;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.Segment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * The housekeeping thread's work for each checkpoint: repairs index pages, writes the file, compacts, scrubs, and
 * repairs segments.
 */
public final class Housekeeping {
    private static final long RETRY_MILLIS = 10_000;

    private final Disk disk;
    private final JournalSegments segments;
    private final PageFiles pages;
    private final DamageLog damage;
    private final Compaction compaction;
    private final Scrubber scrubber;
    private final Replicas replicas;
    private final RepairScheduler repairs;
    private long pinCount;

    public Housekeeping(StoreFiles files, Retention retention, LongSupplier committedAddress, RandomGenerator random) {
        this.disk = files.disk();
        this.segments = files.segments();
        this.pages = files.pages();
        this.damage = files.damage();
        this.replicas = files.replicas();
        this.compaction = new Compaction(disk, segments, pages, files.blobs(), retention);
        this.scrubber = new Scrubber(files);
        this.repairs = new RepairScheduler(files, scrubber, committedAddress, random);
    }

    /** Replaces the size of the retention, from the next compaction on. Callable from any thread. */
    public void setHistoryBytes(long bytes) {
        compaction.setHistoryBytes(bytes);
    }

    /** Whether there is damage that the next checkpoint's work may repair. Callable from any thread. */
    boolean wantsRepair() {
        return replicas.exist() && repairs.isWanted();
    }

    /** Call it before a checkpoint whose files are to be copied, so that no damage that can be repaired is copied. */
    void verifyPages(Snapshot snapshot, long checkpointAddress) {
        if (replicas.exist()) {
            repairPages(snapshot, checkpointAddress);
        }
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
            repairPages(snapshot, position.address());
        }
        long limitAddress = Math.min(position.address(), pinnedAddress);
        Optional<Compaction.Plan> plan = unlessUnreadable(
                () -> compaction.plan(snapshot, position.address(), limitAddress, shortfallBytes, nowMillis));
        checkpoint(position, snapshot, segment -> plan.isPresent() && plan.get().deletes(segment));
        long compactAtMillis = plan.flatMap(it -> unlessUnreadable(it::execute)).orElse(nowMillis + RETRY_MILLIS);
        long scrubAtMillis = unlessUnreadable(() -> scrubber.stepIfDue(snapshot, position.address(), nowMillis))
                .orElse(nowMillis + RETRY_MILLIS);
        long repairAtMillis = replicas.exist()
                ? unlessUnreadable(() -> repairs.step(snapshot, position.address(), nowMillis))
                        .orElse(nowMillis + RETRY_MILLIS)
                : Long.MAX_VALUE;
        return pages.needsRepair() ? nowMillis : Math.min(compactAtMillis, Math.min(scrubAtMillis, repairAtMillis));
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
                        .toList(),
                segments::all,
                segment -> replicas.exist() ? verified(segment, position.address()) : completedFuture(segment));
    }

    /** Reads the segment on the caller's thread. If it is damaged, the result is what a repair has left. */
    private CompletableFuture<Segment> verified(Segment pinned, long pinnedAddress) {
        Supplier<Segment> current =
                () -> segments.findUpTo(pinned.base(), pinnedAddress).orElseThrow();
        return SegmentVerifier.verify(disk, current.get())
                // Cancelling a copy interrupts its reads, which says nothing about the file.
                .filter(fault -> !Thread.currentThread().isInterrupted())
                .map(repairs::request)
                .orElseGet(() -> completedFuture(null))
                .thenApply(tried -> current.get());
    }

    /** Other replicas answer at once, while the journal has to be searched. */
    private void repairPages(Snapshot snapshot, long checkpointAddress) {
        if (replicas.exist()) {
            PageFetch fetch = new PageFetch(pages, replicas, checkpointAddress);
            snapshot.forEachIndex(fetch::repair);
            if (fetch.finish()) {
                return;
            }
        }
        IndexRebuild.run(disk, segments, pages, snapshot, checkpointAddress);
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
