package dev.waypost.store;

import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.checkpoint.Checkpoints;
import dev.waypost.store.checkpoint.Housekeeping;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.index.Pages;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.journal.JournalRecovery;
import dev.waypost.store.journal.LocalLog;
import dev.waypost.store.journal.Log;
import dev.waypost.store.journal.Position;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.journal.SyncedMark;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.SegmentHeader;
import dev.waypost.store.segment.Segments;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** An open data folder, checked and with any torn end cut off. Call {@link #replay} next. */
public final class Store implements AutoCloseable {
    private final Disk disk;
    private final Workers workers;
    private final DamageLog damage = new DamageLog();
    private final Segments segments;
    private final JournalRecovery recovery;
    private final SegmentWriter writer;
    private final Log log;
    private final SyncedMark syncedMark;
    private final Journal journal;
    private final PageFiles pageFiles;
    private final Pages pages;
    private final BlobReader blobs;
    private final Checkpoints checkpoints;

    public Store(Disk disk, StoreSettings settings, Workers workers, RandomGenerator random, long nowMillis) {
        this(disk, settings, workers, files -> new LocalLog(files, workers.journal()), 0, random, nowMillis);
    }

    /**
     * Opens a store with another kind of log, such as a cluster's replicated one.
     *
     * @param writtenAddress below it the journal cannot be torn, so a batch that fails its checksum is damaged
     */
    public Store(
            Disk disk,
            StoreSettings settings,
            Workers workers,
            Function<SegmentWriter, Log> logOver,
            long writtenAddress,
            RandomGenerator random,
            long nowMillis) {
        this.disk = disk;
        this.workers = workers;
        // A killed process may have left file names that are not synced yet. Sync them before anything relies on them.
        disk.syncFolder();
        disk.list().stream()
                .filter(name -> name.endsWith(Disk.UNFINISHED_SUFFIX))
                .forEach(disk::delete);

        CheckpointFile checkpoint = CheckpointFile.readOrSpare(disk, damage);
        segments = Segments.find(disk, checkpoint.replayedBase(), damage);
        checkpoint.requireSegments(disk, segments, damage);
        long syncedAddress = SyncedMark.read(disk);
        if (segments.all().isEmpty() && syncedAddress == 0) {
            SegmentWriter.begin(disk, segments, new SegmentHeader(0, nowMillis, random.nextLong()));
        }
        recovery = new JournalRecovery(disk, segments, checkpoint.position(), damage);
        Position end = recovery.repair(syncedAddress, writtenAddress);

        Retention retention = settings.retention();
        writer = new SegmentWriter(
                disk,
                segments,
                settings.segmentBytes(),
                retention::endOfStep,
                recovery.lastBatchMillis().orElse(nowMillis),
                random);
        log = logOver.apply(writer);
        syncedMark = new SyncedMark(disk);
        journal = new Journal(
                log, end, settings.batchBytes(), settings.tailBytes(), settings.holdMillis(), retention::endOfStep);
        blobs = new BlobReader(segments, damage);
        pageFiles = new PageFiles(disk, damage);
        pages = new Pages(pageFiles, workers.engine(), workers.index(), settings.residentEntries());
        Housekeeping housekeeping = new Housekeeping(disk, segments, pageFiles, damage, retention);
        checkpoints = new Checkpoints(
                journal,
                pages,
                housekeeping,
                workers.engine(),
                workers.housekeeping(),
                settings.checkpointBytes(),
                settings.sliceSize());
        checkpoints.resumeFrom(checkpoint.position(), nowMillis);
    }

    /** Reads the checkpoint's facts and then the journal's. Call it once, before anything is appended. */
    public void replay(FactReader reader) {
        CheckpointFile.readOrSpare(disk, damage).replay(reader);
        pages.openFiles();
        recovery.replay(reader, pages::trim);
        pages.recovered();
    }

    /** Records how far the journal is synced. Call it now and then, from a thread that no message waits for. */
    public void markSynced() {
        syncedMark.raiseTo(log.syncedAddress());
    }

    /** False while the disk is so far behind that no new work should be taken on. */
    public boolean hasRoom() {
        return journal.hasRoom() && pages.hasRoom();
    }

    public Journal journal() {
        return journal;
    }

    public Disk disk() {
        return disk;
    }

    public Segments segments() {
        return segments;
    }

    public Pages pages() {
        return pages;
    }

    public BlobReader blobs() {
        return blobs;
    }

    public DamageLog damage() {
        return damage;
    }

    public Checkpoints checkpoints() {
        return checkpoints;
    }

    public Workers workers() {
        return workers;
    }

    /** Closes the files. The executors must have stopped. */
    @Override
    public void close() {
        try (pageFiles;
                syncedMark) {
            writer.close();
        }
    }
}
