package dev.waypost.store.segment;

import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.zip.CRC32C;

/**
 * What is left of a segment after compaction: a table of addresses in ascending order, each with a position, and then
 * the live blobs in the order in which their queues will read them.
 */
public final class PackedSegmentFile {
    public static final int ROW_BYTES = Long.BYTES + Integer.BYTES;

    private static final int ROWS_PER_BLOCK = 1024;
    private static final int BYTES_PER_COPY = 1 << 20;

    private final DiskFile file;
    private final int rowCount;
    private ByteBuffer block = ByteBuffer.allocate(0);

    PackedSegmentFile(DiskFile file) {
        this.file = file;
        this.rowCount = Math.toIntExact(FileFormat.PACKED_SEGMENT.readHeader(file)[4]);
    }

    /** Writes the packed form of a segment beside it. */
    public static Segment write(Disk disk, Segment source, LiveBlobs live, BlobReader blobs) {
        long heldBytes = live.storedBytes();
        Segment packed = new Segment(source.base(), source.end(), true, heldBytes, source.createdAtMillis());
        disk.writeAtomically(packed.fileName(), file -> {
            FileFormat.PACKED_SEGMENT.writeHeader(
                    file, packed.base(), packed.end(), heldBytes, packed.createdAtMillis(), live.size());
            file.write(rowPosition(0), table(source.base(), live));
            copy(live, blobs, file);
        });
        return packed;
    }

    public static Segment describe(DiskFile file) {
        long[] fields = FileFormat.PACKED_SEGMENT.readHeader(file);
        if (file.size() != rowPosition(fields[4]) + fields[2]) {
            throw StoreException.damaged(file, file.size(), "its length is not the one in its header");
        }
        return describeHeader(file);
    }

    /**
     * Reads the whole file, and visits each blob that is intact. The blobs lie end to end, so each reaches to the
     * position of the next. Returns the first fault, if there is any.
     */
    public static Optional<FileFault> forEachIntact(DiskFile file, Consumer<Extent> visitor) {
        long[] fields = FileFormat.PACKED_SEGMENT.readHeader(file);
        int rows = Math.toIntExact(fields[4]);
        ByteBuffer table = file.read(rowPosition(0), rows * ROW_BYTES);
        // Each long has a position in its high half and the number of its row in the low, so they sort by position.
        long[] order = new long[rows];
        Arrays.setAll(order, row -> (long) table.getInt(row * ROW_BYTES + Long.BYTES) << Integer.SIZE | row);
        Arrays.sort(order);
        long fileEnd = rowPosition(rows) + fields[2];
        FileWindow window = new FileWindow(file);
        Optional<FileFault> first = Optional.empty();
        for (int i = 0; i < rows; i++) {
            long start = order[i] >> Integer.SIZE;
            long end = i + 1 < rows ? Math.min(order[i + 1] >> Integer.SIZE, fileEnd) : fileEnd;
            long address = table.getLong((int) order[i] * ROW_BYTES);
            if (window.hasBlob(address, start, end)) {
                visitor.accept(new Extent(address, (int) (end - start) - Extent.CHECKSUM_BYTES));
            } else if (first.isEmpty()) {
                first = Optional.of(
                        new FileFault(file.name(), start, "a message, or its row of the table, is damaged"));
            }
        }
        return first;
    }

    public static Segment describeHeader(DiskFile file) {
        long[] fields = FileFormat.PACKED_SEGMENT.readHeader(file);
        return new Segment(fields[0], fields[1], true, fields[2], fields[3]);
    }

    long positionOf(long address) {
        int rows = block.limit() / ROW_BYTES;
        if (rows == 0 || address < addressInBlock(0) || address > addressInBlock(rows - 1)) {
            int first = firstAtOrAbove(address, rowCount, this::addressInFile);
            rows = Math.min(ROWS_PER_BLOCK, rowCount - first);
            block = file.read(rowPosition(first), rows * ROW_BYTES);
        }
        int row = firstAtOrAbove(address, rows, this::addressInBlock);
        return row < rows && addressInBlock(row) == address ? positionInBlock(row) : searchEveryRow(address);
    }

    /** The table has no checksum, and a damaged row would lead a binary search past the intact ones. */
    private long searchEveryRow(long address) {
        for (int first = 0; first < rowCount; first += ROWS_PER_BLOCK) {
            int rows = Math.min(ROWS_PER_BLOCK, rowCount - first);
            block = file.read(rowPosition(first), rows * ROW_BYTES);
            for (int row = 0; row < rows; row++) {
                if (addressInBlock(row) == address) {
                    return positionInBlock(row);
                }
            }
        }
        return OpenSegment.ABSENT;
    }

    private long positionInBlock(int row) {
        return Integer.toUnsignedLong(block.getInt(row * ROW_BYTES + Long.BYTES));
    }

    private long addressInBlock(int row) {
        return block.getLong(row * ROW_BYTES);
    }

    private long addressInFile(int row) {
        return file.read(rowPosition(row), Long.BYTES).getLong();
    }

    private static int firstAtOrAbove(long address, int rows, IntToLongFunction addressOfRow) {
        int low = 0;
        int high = rows;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (addressOfRow.applyAsLong(middle) < address) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static long rowPosition(long row) {
        return FileFormat.HEADER_BYTES + row * ROW_BYTES;
    }

    private static ByteBuffer table(long base, List<Extent> live) {
        // Each long has the offset from the base in its high half and the position in its low, so they sort by address.
        long[] rows = new long[live.size()];
        long position = rowPosition(live.size());
        for (int i = 0; i < rows.length; i++) {
            rows[i] = (live.get(i).address() - base) << Integer.SIZE | Math.toIntExact(position);
            position += live.get(i).storedBytes();
        }
        Arrays.sort(rows);
        ByteBuffer table = ByteBuffer.allocate(rows.length * ROW_BYTES);
        for (long row : rows) {
            table.putLong(base + (row >>> Integer.SIZE)).putInt((int) row);
        }
        return table.flip();
    }

    /** A blob that is lost leaves zeros, which fail its checksum. */
    private static void copy(LiveBlobs live, BlobReader blobs, DiskFile target) {
        long position = rowPosition(live.size());
        for (List<Extent> group : live.inGroupsOf(BYTES_PER_COPY)) {
            Map<Extent, ByteBuffer> found = blobs.copy(group);
            ByteBuffer stored = ByteBuffer.allocate(
                    group.stream().mapToInt(Extent::storedBytes).sum());
            for (Extent blob : group) {
                stored.put(found.computeIfAbsent(blob, lost -> ByteBuffer.allocate(lost.storedBytes())));
            }
            target.write(position, stored.flip());
            position += stored.limit();
        }
    }

    /** Checks blobs front to back, in few reads. */
    private static final class FileWindow {
        private final DiskFile file;
        private final long fileBytes;
        private ByteBuffer bytes = ByteBuffer.allocate(0);
        private long position;

        FileWindow(DiskFile file) {
            this.file = file;
            this.fileBytes = file.size();
        }

        boolean hasBlob(long address, long start, long end) {
            if (start < 0 || end - start < Extent.CHECKSUM_BYTES || end > fileBytes) {
                return false;
            }
            int stored = from(start, Extent.CHECKSUM_BYTES).getInt();
            CRC32C crc = new CRC32C();
            for (long at = start + Extent.CHECKSUM_BYTES; at < end; at += DiskFile.CHUNK_BYTES) {
                crc.update(from(at, (int) Math.min(DiskFile.CHUNK_BYTES, end - at)));
            }
            return stored == Checksum.of(address, crc);
        }

        private ByteBuffer from(long start, int length) {
            if (start < position || start + length > position + bytes.limit()) {
                position = start;
                bytes = file.read(start, (int) Math.min(2 * DiskFile.CHUNK_BYTES, fileBytes - start));
            }
            return bytes.slice((int) (start - position), length);
        }
    }
}
