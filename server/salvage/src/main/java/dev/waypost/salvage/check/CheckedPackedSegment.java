package dev.waypost.salvage.check;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.PackedSegmentFile;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.Long2LongHashMap;

/** A checked packed segment. Each row of its table is checked alone, so that a bad row hides no other. */
final class CheckedPackedSegment implements CheckedSegment {
    private static final int ROW_BYTES = PackedSegmentFile.ROW_BYTES;

    private final Segment segment;
    private final Long2LongHashMap positions = new Long2LongHashMap(ABSENT);
    private final List<Extent> intact = new ArrayList<>();

    CheckedPackedSegment(Disk disk, String name, long base, CheckFindings findings) {
        try (DiskFile file = disk.open(name)) {
            Segment described = StoreException.unlessDamaged(() -> PackedSegmentFile.describe(file), findings::add);
            if (described != null && described.base() != base) {
                findings.fault(name, 0, "its header belongs to another segment");
            }
            segment = new Segment(base, described == null ? Long.MAX_VALUE : described.end(), true, file.size(), 0);
            ByteBuffer bytes = file.read(0, Math.toIntExact(file.size()));
            long tableEnd = described == null ? guessTableEnd(bytes) : file.size() - described.storedBytes();
            verify(bytes, (int) tableEnd, findings);
        }
    }

    @Override
    public Segment segment() {
        return segment;
    }

    @Override
    public long positionOf(Extent blob) {
        return positions.get(blob.address());
    }

    @Override
    public void forEachOrphanBlob(long fromAddress, Consumer<Extent> action) {
        intact.stream()
                .filter(blob -> blob.address() >= fromAddress)
                .sorted(Comparator.comparingLong(Extent::address))
                .forEach(action);
    }

    /** The blobs lie end to end, so each reaches to the next one's position. */
    private void verify(ByteBuffer bytes, int tableEnd, CheckFindings findings) {
        record Row(int at, long address, int position) {}
        List<Row> rows = new ArrayList<>();
        for (int at = FileFormat.HEADER_BYTES; at + ROW_BYTES <= tableEnd; at += ROW_BYTES) {
            Row row = new Row(at, bytes.getLong(at), bytes.getInt(at + Long.BYTES));
            if (row.address() < segment.base()
                    || row.address() >= segment.end()
                    || row.position() < tableEnd
                    || row.position() >= bytes.limit()) {
                findings.fault(segment.fileName(), at, "a row of its table points outside the file");
            } else {
                rows.add(row);
                positions.put(row.address(), row.position());
            }
        }
        rows.sort(Comparator.comparingInt(Row::position));
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            int end = i + 1 < rows.size() ? rows.get(i + 1).position() : bytes.limit();
            Extent blob = new Extent(row.address(), end - row.position() - Extent.CHECKSUM_BYTES);
            if (blob.sizeBytes() >= 0 && blob.isIntactIn(bytes, row.position())) {
                intact.add(blob);
            } else {
                findings.fault(
                        segment.fileName(),
                        row.position(),
                        "a message fails its checksum, or its row of the table (offset " + row.at() + ") is wrong");
            }
        }
    }

    /** The table ends where the first blob begins. */
    private static int guessTableEnd(ByteBuffer bytes) {
        int end = bytes.limit();
        for (int at = FileFormat.HEADER_BYTES; at + ROW_BYTES <= end; at += ROW_BYTES) {
            int position = bytes.getInt(at + Long.BYTES);
            end = position > at ? Math.min(end, position) : end;
        }
        return end;
    }
}
