package dev.waypost.store.repair;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchRange;
import dev.waypost.store.journal.SegmentCursor;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.PackedSegmentFile;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads a whole segment's file and checks every byte of it, without knowing what is live. */
public final class SegmentVerifier {
    private SegmentVerifier() {}

    /** The first fault, if there is any. A file that is missing or that the disk refuses to read has one too. */
    public static Optional<FileFault> verify(Disk disk, Segment segment) {
        try (DiskFile file = disk.open(segment.fileName())) {
            if (!hasOwnHeader(file, segment)) {
                return Optional.of(new FileFault(file.name(), 0, "its header is damaged"));
            }
            return segment.packed()
                    ? PackedSegmentFile.forEachIntact(file, blob -> {})
                    : damagedRanges(disk, segment).stream()
                            .findFirst()
                            .map(range -> new FileFault(
                                    file.name(), segment.filePosition(range.from()), "a batch is damaged or missing"));
        } catch (StoreException unreadable) {
            return Optional.of(unreadable.asFaultOf(segment.fileName()));
        }
    }

    /** Whether a complete segment's file has this size, and no fault. */
    public static boolean isIntact(Disk disk, String name, long sizeBytes) {
        long base = JournalSegments.baseOf(name);
        long storedBytes = sizeBytes - FileFormat.HEADER_BYTES;
        Segment segment = new Segment(base, base + storedBytes, name.endsWith(".packed"), storedBytes, 0);
        try (DiskFile file = disk.open(name)) {
            return file.size() == sizeBytes && verify(disk, segment).isEmpty();
        }
    }

    /** The addresses of an unpacked segment that no intact batch covers. If the disk refuses a read, that is all. */
    static List<BatchRange> damagedRanges(Disk disk, Segment segment) {
        List<BatchRange> damaged = new ArrayList<>();
        long readEnd = segment.base();
        try {
            Segment present = presentPartOf(disk, segment);
            try (SegmentCursor batches = new SegmentCursor(disk, present)) {
                batches.ranges().stream().filter(range -> !range.intact()).forEach(damaged::add);
            }
            readEnd = present.end();
        } catch (StoreException unreadable) {
            // Writing over a sector that cannot be read makes a disk replace it.
        }
        if (readEnd < segment.end()) {
            boolean isInBatch =
                    !damaged.isEmpty() && damaged.get(damaged.size() - 1).to() == readEnd;
            long from = isInBatch ? damaged.remove(damaged.size() - 1).from() : readEnd;
            damaged.add(new BatchRange(from, segment.end(), false, from));
        }
        return damaged;
    }

    /** An unpacked segment, as far as its file reaches. */
    static Segment presentPartOf(Disk disk, Segment segment) {
        try (DiskFile file = disk.open(segment.fileName())) {
            long end = segment.base() + Math.max(0, file.size() - FileFormat.HEADER_BYTES);
            return Segment.unpacked(segment.base(), Math.min(end, segment.end()), segment.createdAtMillis());
        }
    }

    static boolean hasOwnHeader(DiskFile file, Segment segment) {
        Long base = StoreException.unlessDamaged(
                () -> segment.packed()
                        ? PackedSegmentFile.describe(file).base()
                        : SegmentHeader.read(file).base(),
                fault -> {});
        return base != null && base == segment.base();
    }
}
