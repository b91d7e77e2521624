package dev.waypost.salvage.check;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchRange;
import dev.waypost.store.journal.FactReader;
import dev.waypost.store.journal.SegmentCursor;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A checked segment that compaction has not packed, so that it still consists of batches. */
final class CheckedUnpackedSegment implements CheckedSegment {
    private static final int MAX_LENGTH_BYTES = 4;

    private final Disk disk;
    private final Segment segment;
    private final long salt;
    private final boolean headerIsIntact;
    private final List<BatchRange> ranges;

    CheckedUnpackedSegment(Disk disk, String name, long base, CheckFindings findings) {
        this.disk = disk;
        try (DiskFile file = disk.open(name)) {
            SegmentHeader header = StoreException.unlessDamaged(() -> SegmentHeader.read(file), findings::add);
            if (header != null && header.base() != base) {
                findings.fault(name, 0, "its header belongs to another segment");
            }
            headerIsIntact = header != null && header.base() == base;
            salt = SegmentHeader.readUncheckedSalt(file);
            segment = Segment.unpacked(base, base + Math.max(0, file.size() - FileFormat.HEADER_BYTES), 0);
        }
        try (SegmentCursor batches = openCursor()) {
            ranges = batches.ranges();
        }
    }

    @Override
    public Segment segment() {
        return segment;
    }

    @Override
    public long positionOf(Extent blob) {
        return blob.address() + blob.storedBytes() <= segment.end() ? segment.filePosition(blob.address()) : ABSENT;
    }

    @Override
    public void forEachOrphanBlob(long fromAddress, Consumer<Extent> action) {
        try (DiskFile file = disk.open(segment.fileName())) {
            long unitsEnd = segment.base();
            for (BatchRange range : ranges) {
                // The batches just before may hold blobs whose facts were in the rest of their unit.
                long from = Math.max(unitsEnd, fromAddress);
                unitsEnd = range.unitsEnd();
                if (!range.intact() && from < range.to()) {
                    findBlobs(file.read(segment.filePosition(from), Math.toIntExact(range.to() - from)), from, action);
                }
            }
        }
    }

    List<BatchRange> ranges() {
        return ranges;
    }

    /** For the last segment: drops what recovery would take for a torn end, with a note unless it is all zeros. */
    void cutTornEnd(long syncedAddress, CheckFindings findings) {
        try (SegmentCursor batches = openCursor()) {
            for (int i = 0; i < ranges.size(); i++) {
                long from = ranges.get(i).from();
                if (ranges.get(i).intact() || from < syncedAddress || batches.isKnownSynced(from)) {
                    continue;
                }
                if (isZeroFrom(from)) {
                    ranges.subList(i, ranges.size()).clear();
                } else if (headerIsIntact) {
                    findings.note(
                            "%s has a torn end at offset %d, as a crash leaves it. The broker will set that aside."
                                    .formatted(segment.fileName(), segment.filePosition(from)));
                    ranges.subList(i, ranges.size()).clear();
                }
            }
        }
    }

    SegmentCursor openCursor() {
        return new SegmentCursor(disk, segment, salt);
    }

    private boolean isZeroFrom(long address) {
        try (DiskFile file = disk.open(segment.fileName())) {
            ByteBuffer rest = file.read(segment.filePosition(address), Math.toIntExact(segment.end() - address));
            return rest.equals(ByteBuffer.allocate(rest.limit()));
        }
    }

    /** A blob's checksum is seeded with its address, so any blob with an intact kind and length can be recognised. */
    private static void findBlobs(ByteBuffer bytes, long address, Consumer<Extent> action) {
        for (int at = 0; at < bytes.limit(); ) {
            Extent blob = blobAt(bytes, at, address);
            if (blob == null) {
                at++;
            } else {
                action.accept(blob);
                at = (int) (blob.address() - address) + blob.storedBytes();
            }
        }
    }

    private static @Nullable Extent blobAt(ByteBuffer bytes, int at, long address) {
        if (bytes.get(at) != FactReader.BLOB) {
            return null;
        }
        int storedBytes = 0;
        for (int i = 0; i < MAX_LENGTH_BYTES && at + 1 + i < bytes.limit(); i++) {
            byte next = bytes.get(at + 1 + i);
            storedBytes |= (next & 0x7F) << (7 * i);
            if (next >= 0) {
                int start = at + 2 + i;
                Extent blob = new Extent(address + start, storedBytes - Extent.CHECKSUM_BYTES);
                return blob.sizeBytes() > 0 && storedBytes <= bytes.limit() - start && blob.isIntactIn(bytes, start)
                        ? blob
                        : null;
            }
        }
        return null;
    }
}
