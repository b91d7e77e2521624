package dev.waypost.store;

import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.journal.BatchReader;
import dev.waypost.store.journal.JournalRecovery;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.SegmentHeader;
import java.util.random.RandomGenerator;

/**
 * The journal's segments, checked and with any torn end cut off, and their writer. A single broker's {@link Store} has
 * its own. On a cluster's node they are the replicated log, and stay open while one store after another reads them.
 */
public final class JournalFiles implements AutoCloseable {
    private final Disk disk;
    private final DamageLog damage = new DamageLog();
    private final JournalSegments segments;
    private final SegmentWriter writer;
    private final long committedAddress;

    private JournalFiles(
            Disk disk,
            StoreSettings settings,
            boolean isReplicated,
            long markedAddress,
            RandomGenerator random,
            long nowMillis) {
        this.disk = disk;
        // A killed process may have left file names that are not synced yet. Sync them before anything relies on them.
        disk.syncFolder();
        disk.list().stream().filter(name -> name.endsWith(Disk.TEMP_SUFFIX)).forEach(disk::delete);

        CheckpointFile checkpoint = CheckpointFile.readOrSpare(disk, damage);
        segments = JournalSegments.find(disk, checkpoint.replayedBase(), damage);
        checkpoint.requireSegments(disk, segments, damage);
        long syncedAddress = Math.max(markedAddress, SyncedAddressFile.read(disk));
        if (segments.all().isEmpty() && syncedAddress == 0) {
            SegmentWriter.createSegment(disk, segments, new SegmentHeader(0, nowMillis, random.nextLong()));
        }
        JournalRecovery recovery = new JournalRecovery(disk, segments, checkpoint.position(), damage);
        recovery.repair(syncedAddress, isReplicated);
        committedAddress = Math.max(syncedAddress, checkpoint.position().address());
        if (isReplicated) {
            checkpoint.expectOlderSegments(segments);
        }
        writer = new SegmentWriter(
                disk,
                segments,
                settings.segmentBytes(),
                settings.retention()::endOfStep,
                recovery.lastBatchMillis().orElse(nowMillis),
                random);
    }

    /** Whether a disk has a checkpoint or a segment. */
    public static boolean existOn(Disk disk) {
        return disk.list().stream()
                .anyMatch(name -> name.equals(CheckpointFile.NAME) || JournalSegments.isFileName(name));
    }

    /** Begins a journal on an empty disk, at an address above 0. */
    public static void create(Disk disk, long firstAddress, RandomGenerator random, long nowMillis) {
        SegmentHeader header = new SegmentHeader(firstAddress, nowMillis, random.nextLong());
        CheckpointFile.writeEmpty(disk, SegmentWriter.createSegment(disk, JournalSegments.find(disk), header));
    }

    /** Cuts the journal after its last whole unit. */
    public static JournalFiles open(Disk disk, StoreSettings settings, RandomGenerator random, long nowMillis) {
        return new JournalFiles(disk, settings, false, 0, random, nowMillis);
    }

    /**
     * Keeps every intact batch, since the rest of an unfinished unit may be on another node.
     *
     * @param markedAddress the journal is known to be committed and synced up to it
     */
    public static JournalFiles openReplicated(
            Disk disk, StoreSettings settings, long markedAddress, RandomGenerator random, long nowMillis) {
        return new JournalFiles(disk, settings, true, markedAddress, random, nowMillis);
    }

    /** How far the files were known to be committed when they were opened. A unit ends there. */
    public long committedAddress() {
        return committedAddress;
    }

    public BatchReader read(long from, long to) {
        return new BatchReader(disk, segments, from, to);
    }

    public Disk disk() {
        return disk;
    }

    public DamageLog damage() {
        return damage;
    }

    public JournalSegments segments() {
        return segments;
    }

    public SegmentWriter writer() {
        return writer;
    }

    @Override
    public void close() {
        writer.close();
    }
}
