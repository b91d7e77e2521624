package dev.waypost.store;

import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.checkpoint.Checkpointer;
import dev.waypost.store.checkpoint.Housekeeping;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.checkpoint.StoreFiles;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.IndexPager;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.journal.JournalRecovery;
import dev.waypost.store.journal.LocalLog;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.repair.LocalReplicaReader;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.SegmentHeader;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** An open data folder, checked and with any torn end cut off. Call {@link #replay} next. */
public final class Store implements AutoCloseable {
    private final Disk disk;
    private final StoreExecutors executors;
    private final DamageLog damage = new DamageLog();
    private final JournalSegments segments;
    private final JournalRecovery recovery;
    private final SegmentWriter writer;
    private final DurableLog log;
    private final SyncedAddressFile syncedFile;
    private final Journal journal;
    private final PageFiles pageFiles;
    private final IndexPager pager;
    private final BlobReader blobs;
    private final Checkpointer checkpointer;

    public Store(Disk disk, StoreSettings settings, StoreExecutors executors, RandomGenerator random, long nowMillis) {
        this(disk, settings, executors, files -> new LocalLog(files, executors.journal()), 0, random, nowMillis);
    }

    /**
     * Opens a store with another kind of log, such as a cluster's replicated one.
     *
     * @param writtenAddress below it the journal cannot be torn, so a batch that fails its checksum is damaged
     */
    public Store(
            Disk disk,
            StoreSettings settings,
            StoreExecutors executors,
            Function<SegmentWriter, DurableLog> logFactory,
            long writtenAddress,
            RandomGenerator random,
            long nowMillis) {
        this.disk = disk;
        this.executors = executors;
        // A killed process may have left file names that are not synced yet. Sync them before anything relies on them.
        disk.syncFolder();
        disk.list().stream().filter(name -> name.endsWith(Disk.TEMP_SUFFIX)).forEach(disk::delete);

        CheckpointFile checkpoint = CheckpointFile.readOrSpare(disk, damage);
        segments = JournalSegments.find(disk, checkpoint.replayedBase(), damage);
        checkpoint.requireSegments(disk, segments, damage);
        long syncedAddress = SyncedAddressFile.read(disk);
        if (segments.all().isEmpty() && syncedAddress == 0) {
            SegmentWriter.createSegment(disk, segments, new SegmentHeader(0, nowMillis, random.nextLong()));
        }
        recovery = new JournalRecovery(disk, segments, checkpoint.position(), damage);
        JournalPosition end = recovery.repair(syncedAddress, writtenAddress);

        Retention retention = settings.retention();
        writer = new SegmentWriter(
                disk,
                segments,
                settings.segmentBytes(),
                retention::endOfStep,
                recovery.lastBatchMillis().orElse(nowMillis),
                random);
        log = logFactory.apply(writer);
        syncedFile = new SyncedAddressFile(disk);
        journal = new Journal(
                log, end, settings.batchBytes(), settings.tailBytes(), settings.lingerMillis(), retention::endOfStep);
        Replicas replicas = log.replicas();
        if (replicas.exist()) {
            checkpoint.expectOlderSegments(segments);
        }
        blobs = new BlobReader(segments, damage, replicas);
        pageFiles = new PageFiles(disk, damage, replicas.exist());
        pager = new IndexPager(
                pageFiles, executors.engine(), executors.index(), settings.residentEntries(), journal::endAddress);
        Housekeeping housekeeping = new Housekeeping(
                new StoreFiles(disk, segments, pageFiles, blobs, damage, replicas),
                retention,
                log::releasedAddress,
                random);
        checkpointer = new Checkpointer(
                journal,
                pager,
                housekeeping,
                executors.engine(),
                executors.housekeeping(),
                settings.checkpointBytes(),
                settings.sliceSize());
        checkpointer.resumeFrom(checkpoint.position(), nowMillis);
    }

    /** Reads the checkpoint's facts and then the journal's. Call it once, before anything is appended. */
    public void replay(FactReader reader) {
        CheckpointFile.readOrSpare(disk, damage).replay(reader);
        pager.openFiles();
        recovery.replay(reader, pager::evictToBudget);
        pager.recovered();
    }

    /** Records how far the journal is synced. Call it now and then, from a thread that no message waits for. */
    public void saveSyncedAddress() {
        syncedFile.raiseTo(log.syncedAddress());
    }

    /** False while the disk is so far behind that no new work should be taken on. */
    public boolean hasRoom() {
        return journal.hasRoom() && pager.hasRoom();
    }

    /** What has been committed so far, for another replica to repair itself from. Callable from any thread. */
    public ReplicaReader readerForReplicas() {
        return new LocalReplicaReader(disk, segments, damage, log.releasedAddress(), pager);
    }

    public Journal journal() {
        return journal;
    }

    public Disk disk() {
        return disk;
    }

    public JournalSegments segments() {
        return segments;
    }

    public IndexPager pager() {
        return pager;
    }

    public BlobReader blobs() {
        return blobs;
    }

    public DamageLog damage() {
        return damage;
    }

    public Checkpointer checkpointer() {
        return checkpointer;
    }

    public StoreExecutors executors() {
        return executors;
    }

    /** Closes the files. The executors must have stopped. */
    @Override
    public void close() {
        try (pageFiles;
                syncedFile) {
            writer.close();
        }
    }
}
