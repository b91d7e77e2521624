package dev.waypost.store.repair;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.LiveBlobs;
import dev.waypost.store.segment.PackedSegmentFile;
import dev.waypost.store.segment.ReadFailure;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repairs a segment of an open store, on the housekeeping thread. An unpacked segment gets its batches back, or at
 * least its live blobs. A packed segment differs from replica to replica, so it is packed anew from its live blobs.
 */
public final class SegmentRepair {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentRepair.class);
    private static final int BYTES_PER_READ = 1 << 20;

    private final Disk disk;
    private final JournalSegments segments;
    private final BlobReader blobs;
    private final Replicas replicas;
    private final BatchRepair batches;

    public SegmentRepair(
            Disk disk, JournalSegments segments, BlobReader blobs, Replicas replicas, RandomGenerator random) {
        this.disk = disk;
        this.segments = segments;
        this.blobs = blobs;
        this.replicas = replicas;
        this.batches = new BatchRepair(disk, replicas, random);
    }

    /**
     * Repairs what the other replicas have, and leaves the rest as it is.
     *
     * @param segment must end at a committed address
     * @param mayPack the segment lies below a durable checkpoint, and {@code live} has all that is live there
     */
    public void run(Segment segment, LiveBlobs live, boolean mayPack) {
        if (segment.packed()) {
            if (mayPack) {
                addIntactBlobs(segment, live);
                pack(segment, live);
            }
            return;
        }
        if (!segments.isLast(segment)) {
            batches.restoreHeader(segment);
        }
        Replicas.Outcome outcome = batches.run(segment);
        if (outcome != Replicas.Outcome.FOUND && repairBlobs(segment, live)) {
            // With no batch left here or on any replica, which have all packed it, the file holds no history.
            if (outcome == Replicas.Outcome.LOST && mayPack && hasNoIntactBatch(segment)) {
                pack(segment, live);
            }
        }
    }

    /** Returns whether all are intact afterwards. */
    private boolean repairBlobs(Segment segment, LiveBlobs live) {
        int lacking = 0;
        int repairedCount = 0;
        try (DiskFile file = disk.open(segment.fileName())) {
            for (List<Extent> group : live.inGroupsOf(BYTES_PER_READ)) {
                Set<Long> intact = blobs.readOwnStored(group).keySet();
                List<Extent> damaged = group.stream()
                        .filter(blob -> !intact.contains(blob.address()))
                        .toList();
                Map<Extent, ByteBuffer> fetched = replicas.fetchBlobs(damaged);
                fetched.forEach((blob, stored) -> file.write(segment.filePosition(blob.address()), stored));
                if (!fetched.isEmpty()) {
                    file.sync();
                }
                repairedCount += fetched.size();
                lacking += damaged.size() - fetched.size();
            }
        }
        if (repairedCount > 0) {
            LOG.info("repaired {} messages or parts of bodies in {}", repairedCount, segment.fileName());
        }
        return lacking == 0;
    }

    private boolean hasNoIntactBatch(Segment segment) {
        return SegmentVerifier.damagedRanges(disk, segment).stream()
                .anyMatch(range -> range.from() == segment.base() && range.to() == segment.end());
    }

    /** A backup or a copy that is under way may need blobs that have died since it began. */
    private void addIntactBlobs(Segment segment, LiveBlobs live) {
        try (DiskFile file = disk.open(segment.fileName())) {
            if (PackedSegmentFile.describeHeader(file).base() == segment.base()) {
                var unused = PackedSegmentFile.forEachIntact(file, live::addIfAbsent);
            }
        } catch (StoreException unreadable) {
            // Then no blob can be found in it.
        }
    }

    private void pack(Segment segment, LiveBlobs live) {
        try {
            segments.put(PackedSegmentFile.write(disk, segment, live, blobs));
            LOG.info("wrote the {} live messages and parts of {} anew", live.size(), segment.fileName());
        } catch (ReadFailure lacking) {
            LOG.debug("keeping the damaged file: {}", lacking.getMessage());
        }
    }
}
