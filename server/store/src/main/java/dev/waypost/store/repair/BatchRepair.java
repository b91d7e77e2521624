package dev.waypost.store.repair;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchCopy;
import dev.waypost.store.journal.BatchRange;
import dev.waypost.store.journal.SegmentCursor;
import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Overwrites the damaged stretches of an unpacked segment, in place, with the batches of other replicas. */
record BatchRepair(Disk disk, Replicas replicas, RandomGenerator random) {
    private static final Logger LOG = LoggerFactory.getLogger(BatchRepair.class);

    /**
     * Makes the file if it is missing, and gives it a new header if its own is damaged. If the salt is lost too, every
     * batch then counts as damaged, while the blobs can still be read. Not for a segment that is being written.
     */
    void restoreHeader(Segment segment) {
        if (!disk.list().contains(segment.fileName())) {
            disk.writeAtomically(segment.fileName(), headerOf(segment, random.nextLong())::writeTo);
        }
        try (DiskFile file = disk.open(segment.fileName())) {
            if (!SegmentVerifier.hasOwnHeader(file, segment)) {
                headerOf(segment, survivingSalt(file, segment).orElseGet(random::nextLong))
                        .writeTo(file);
                file.sync();
            }
        }
    }

    /** The segment must end at a committed address. */
    Replicas.Outcome run(Segment segment) {
        try (DiskFile file = disk.open(segment.fileName())) {
            if (!SegmentVerifier.hasOwnHeader(file, segment)) {
                return Replicas.Outcome.UNKNOWN;
            }
            return SegmentVerifier.damagedRanges(disk, segment).isEmpty()
                    ? Replicas.Outcome.FOUND
                    : replicas.tryEach(replica -> repairFrom(replica, file, segment));
        }
    }

    private static SegmentHeader headerOf(Segment segment, long salt) {
        return new SegmentHeader(segment.base(), segment.createdAtMillis(), salt);
    }

    /** The stored salt, unless every batch fails with it. This file may be the last copy of those batches. */
    private OptionalLong survivingSalt(DiskFile file, Segment segment) {
        OptionalLong stored = OptionalLong.empty();
        try {
            stored = OptionalLong.of(SegmentHeader.readUncheckedSalt(file));
            Segment present = SegmentVerifier.presentPartOf(disk, segment);
            try (SegmentCursor batches = new SegmentCursor(disk, present, stored.getAsLong())) {
                return batches.ranges().stream().anyMatch(BatchRange::intact) ? stored : OptionalLong.empty();
            }
        } catch (StoreException unreadable) {
            return stored;
        }
    }

    private boolean repairFrom(ReplicaReader replica, DiskFile file, Segment segment) throws IOException {
        SegmentHeader header = SegmentHeader.read(file);
        long writtenBytes = 0;
        for (BatchRange range : SegmentVerifier.damagedRanges(disk, segment)) {
            for (long from = range.from(); from < range.to(); ) {
                NavigableMap<Long, byte[]> batches = new TreeMap<>(replica.batches(from, range.to()));
                if (batches.isEmpty()) {
                    break;
                }
                for (Map.Entry<Long, byte[]> batch : batches.entrySet()) {
                    long address = batch.getKey();
                    ByteBuffer stored = BatchCopy.toStored(batch.getValue(), address, header);
                    if (stored == null || address < from || address + stored.limit() > range.to()) {
                        throw new IOException("it has sent a batch that is damaged, or was not asked for");
                    }
                    from = address + stored.limit();
                    writtenBytes += stored.limit();
                    file.write(segment.filePosition(address), stored);
                }
                // In small steps, since one long fsync would hold up those of the journal's end.
                file.sync();
            }
        }
        if (writtenBytes > 0) {
            LOG.info("repaired {} bytes of {} from {}", writtenBytes, segment.fileName(), replica);
        }
        return SegmentVerifier.damagedRanges(disk, segment).isEmpty();
    }
}
