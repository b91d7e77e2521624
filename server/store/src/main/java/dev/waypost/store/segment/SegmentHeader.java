package dev.waypost.store.segment;

import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;

/**
 * The header of an unpacked segment's file.
 *
 * @param createdAtMillis the time of the last batch before this segment, or else when it was made
 * @param salt seeds the checksums of this file's batches, so that no other bytes can pass for one
 */
public record SegmentHeader(long base, long createdAtMillis, long salt) {
    private static final int SALT_AT = 24;

    /** The header may be damaged and its salt intact. The batches' checksums will tell. */
    public static long readUncheckedSalt(DiskFile file) {
        return file.read(SALT_AT, Long.BYTES).getLong();
    }

    public static SegmentHeader read(DiskFile file) {
        long[] fields = FileFormat.SEGMENT.readHeader(file);
        return new SegmentHeader(fields[0], fields[1], fields[2]);
    }

    public void writeTo(DiskFile file) {
        FileFormat.SEGMENT.writeHeader(file, base, createdAtMillis, salt);
    }
}
