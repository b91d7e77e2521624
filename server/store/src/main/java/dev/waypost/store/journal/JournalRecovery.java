package dev.waypost.store.journal;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds where the journal ends after a stop or a crash. Facts that are known to have been synced must
 * be intact. What follows them may be torn, and is then moved to a file of its own.
 */
public final class JournalRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(JournalRecovery.class);

    private final Disk disk;
    private final JournalSegments segments;
    private final JournalPosition checkpointed;
    private final DamageLog damage;
    private OptionalLong lastBatchMillis = OptionalLong.empty();

    public JournalRecovery(Disk disk, JournalSegments segments, JournalPosition checkpointed, DamageLog damage) {
        this.damage = damage;
        this.disk = disk;
        this.segments = segments;
        this.checkpointed = checkpointed;
    }

    /**
     * Checks the journal from the checkpoint's segment on, cuts it after the last complete unit, and syncs it.
     *
     * @param syncedAddress how far the journal is known to have reached
     * @param keepsUnfinishedUnit to cut after the last intact batch instead
     */
    public void repair(long syncedAddress, boolean keepsUnfinishedUnit) {
        List<Segment> recent = recentSegments();
        long end = checkpointed.address();
        for (int i = 0; i < recent.size(); i++) {
            Segment segment = recent.get(i);
            boolean isLast = i == recent.size() - 1;
            end = verify(segment, end, isLast, syncedAddress, keepsUnfinishedUnit);
            if (!isLast && segment.end() != recent.get(i + 1).base()) {
                throw missingFrom(segment.end());
            }
        }
        Segment last = recent.get(recent.size() - 1);
        if (end < syncedAddress || last.end() < checkpointed.address()) {
            throw StoreException.missing(
                    "%s in %s ends too soon, or the journal file after it is missing: %d synced bytes are gone"
                            .formatted(last.fileName(), disk, Math.max(end, syncedAddress) - last.end()));
        }
        truncateAt(end, recent);
    }

    /** The time of the journal's last batch, if {@link #repair} has seen it. */
    public OptionalLong lastBatchMillis() {
        return lastBatchMillis;
    }

    /** Deletes saved torn ends. They hold bodies, so they must expire with the history around them. */
    public static void deleteTornEnds(Disk disk, long upToAddress) {
        disk.list().stream()
                .filter(name -> name.matches("torn-\\d{19}\\.bin") && name.compareTo(tornName(upToAddress)) <= 0)
                .forEach(disk::delete);
    }

    private List<Segment> recentSegments() {
        List<Segment> all = segments.all();
        int first = all.size() - 1;
        while (first >= 0 && all.get(first).base() > checkpointed.address()) {
            first--;
        }
        List<Segment> recent = all.subList(Math.max(first, 0), all.size());
        if (first < 0 || recent.stream().anyMatch(Segment::packed)) {
            throw missingFrom(checkpointed.address());
        }
        return recent;
    }

    /** Returns the end of the last batch to keep, or {@code endSoFar} if that is later. */
    private long verify(Segment segment, long endSoFar, boolean last, long syncedAddress, boolean keepsUnfinishedUnit) {
        try (SegmentCursor batches = new SegmentCursor(disk, segment)) {
            long end = endSoFar;
            while (batches.next()) {
                long address = batches.address();
                if (!batches.isIntact()) {
                    if (address < checkpointed.address()) {
                        // Replay needs nothing below the checkpoint.
                        damage.report(batches.fault());
                        batches.seek(checkpointed.address());
                        lastBatchMillis = OptionalLong.empty();
                        continue;
                    }
                    boolean isTornEnd = last && address >= syncedAddress && !batches.isKnownSynced(address);
                    if (isTornEnd) {
                        break;
                    }
                    if (!batches.hasIntactFacts()) {
                        throw batches.damaged("a batch that had been synced is incomplete or fails its checksum");
                    }
                    damage.report(batches.fault());
                }
                BatchHeader header = batches.header();
                lastBatchMillis = OptionalLong.of(header.timeMillis());
                if (keepsUnfinishedUnit || !header.continued()) {
                    end = Math.max(end, batches.end());
                }
            }
            return end;
        }
    }

    /** Truncates from the last file backwards, so that a crash meanwhile leaves no gap. */
    private void truncateAt(long address, List<Segment> recent) {
        int last = recent.size() - 1;
        for (; recent.get(last).base() > address; last--) {
            saveTornEnd(recent.get(last), recent.get(last).base());
            segments.delete(recent.get(last));
            disk.syncFolder();
        }
        Segment segment = recent.get(last);
        saveTornEnd(segment, address);
        try (DiskFile file = disk.open(segment.fileName())) {
            file.truncate(segment.filePosition(address));
            // After a killed process, what was just read may be in the page cache only.
            file.sync();
        }
        segments.put(Segment.unpacked(segment.base(), address, segment.createdAtMillis()));
    }

    private void saveTornEnd(Segment segment, long address) {
        try (DiskFile file = disk.open(segment.fileName())) {
            long position = segment.filePosition(address);
            ByteBuffer torn = file.read(position, Math.toIntExact(segment.end() - address));
            if (IntStream.range(0, torn.limit()).anyMatch(i -> torn.get(i) != 0)) {
                String name = tornName(address);
                disk.writeAtomically(name, copy -> copy.write(0, torn));
                LOG.warn("{} has a torn end at offset {}, which was set aside as {}", file.name(), position, name);
            }
        }
    }

    private static String tornName(long address) {
        return String.format(Locale.ROOT, "torn-%019d.bin", address);
    }

    private StoreException missingFrom(long address) {
        return StoreException.missing(
                "%s has no whole journal file for address %d: a journal file or the checkpoint is missing"
                        .formatted(disk, address));
    }
}
