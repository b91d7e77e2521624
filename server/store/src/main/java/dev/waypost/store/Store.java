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
import dev.waypost.store.journal.BatchReader;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.journal.LocalLog;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.repair.LocalReplicaReader;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.Segment;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An open data folder, checked and with any torn end cut off. Call {@link #replay} next. */
public final class Store implements AutoCloseable {
    private final Disk disk;
    private final StoreSettings settings;
    private final StoreExecutors executors;
    private final JournalFiles files;
    private final boolean ownsFiles;
    private final DamageLog damage;
    private final JournalSegments segments;
    private final long openedAtMillis;
    private final DurableLog log;
    private final SyncedAddressFile syncedFile;
    private final Journal journal;
    private final PageFiles pageFiles;
    private final IndexPager pager;
    private final BlobReader blobs;
    private final Housekeeping housekeeping;
    private final Checkpointer checkpointer;

    public Store(Disk disk, StoreSettings settings, StoreExecutors executors, RandomGenerator random, long nowMillis) {
        this(JournalFiles.open(disk, settings, random, nowMillis), null, settings, executors, random, nowMillis);
    }

    /**
     * Opens a store over files that outlast it, up to the address that their log has released.
     *
     * @param replicatedLog null for a store that writes the files itself, and closes them
     */
    public Store(
            JournalFiles files,
            @Nullable DurableLog replicatedLog,
            StoreSettings settings,
            StoreExecutors executors,
            RandomGenerator random,
            long nowMillis) {
        this.files = files;
        this.settings = settings;
        this.ownsFiles = replicatedLog == null;
        this.disk = files.disk();
        this.damage = files.damage();
        this.segments = files.segments();
        this.executors = executors;
        this.openedAtMillis = nowMillis;
        // An earlier store may have left these. The log may be writing a segment's right now.
        disk.list().stream()
                .filter(name -> name.endsWith(Disk.TEMP_SUFFIX) && !name.endsWith(".log" + Disk.TEMP_SUFFIX))
                .forEach(disk::delete);

        Retention retention = settings.retention();
        log = replicatedLog == null ? new LocalLog(files.writer(), executors.journal()) : replicatedLog;
        // Replay finds the batch number.
        JournalPosition end = new JournalPosition(log.releasedAddress(), 0);
        syncedFile = new SyncedAddressFile(disk);
        journal = new Journal(
                log, end, settings.batchBytes(), settings.tailBytes(), settings.lingerMillis(), retention::endOfStep);
        Replicas replicas = log.replicas();
        blobs = new BlobReader(segments, damage, replicas);
        pageFiles = new PageFiles(disk, damage, replicas.exist());
        pager = new IndexPager(
                pageFiles, executors.engine(), executors.index(), settings.residentEntries(), journal::endAddress);
        housekeeping = new Housekeeping(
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
    }

    /** Reads the checkpoint's facts and then the journal's. Call it once, before anything is appended. */
    public void replay(FactReader reader) {
        CheckpointFile checkpoint = CheckpointFile.readOrSpare(disk, damage);
        checkpoint.replay(reader);
        checkpointer.resumeFrom(checkpoint.position(), openedAtMillis);
        pager.openFiles();
        JournalPosition end = checkpoint.position();
        try (BatchReader batches = files.read(end.address(), journal.endAddress())) {
            while (batches.next()) {
                batches.readFacts(reader);
                pager.evictToBudget();
                end = batches.batch().end();
            }
        }
        if (end.address() > 0) {
            journal.skipTo(end);
        }
        pager.recovered();
    }

    /** Records how far the journal is synced. Call it now and then, from a thread that no message waits for. */
    public void saveSyncedAddress() {
        syncedFile.raiseTo(log.syncedAddress());
    }

    /** Keeps its caches to one of so many equal parts of their settings. */
    public void shareCachesAmong(int storeCount) {
        journal.setTailBytes(settings.tailBytes() / storeCount);
        pager.setResidentBudget(settings.residentEntries() / storeCount);
    }

    /** Keeps this much history instead of what the retention says. Callable from any thread. */
    public void setHistoryBytes(long bytes) {
        housekeeping.setHistoryBytes(bytes);
    }

    /** The size of the segments that are not packed. Callable from any thread. */
    public long historyBytes() {
        long firstBase = segments.all().stream()
                .filter(segment -> !segment.packed())
                .mapToLong(Segment::base)
                .min()
                .orElse(Long.MAX_VALUE);
        return Math.max(0, log.releasedAddress() - firstBase);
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

    /** Closes the files, and lets go of all that refers to the engine. The executors must have stopped. */
    @Override
    public void close() {
        damage().stopListening();
        journal.close();
        pager.close();
        checkpointer.close();
        try (pageFiles;
                syncedFile) {
            if (ownsFiles) {
                files.close();
            }
        }
    }
}
