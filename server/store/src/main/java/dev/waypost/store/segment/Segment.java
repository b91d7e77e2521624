package dev.waypost.store.segment;

import dev.waypost.store.disk.FileFormat;
import java.util.Locale;

/**
 * One file of the journal, covering the addresses from {@code base} up to {@code end}.
 *
 * @param storedBytes how much of that range the file still holds: all of it, unless it is packed
 */
public record Segment(long base, long end, boolean packed, long storedBytes, long createdAtMillis) {
    public static Segment unpacked(long base, long end, long createdAtMillis) {
        return new Segment(base, end, false, end - base, createdAtMillis);
    }

    public String fileName() {
        return String.format(Locale.ROOT, "journal-%019d.%s", base, packed ? "packed" : "log");
    }

    /** Where an address lies in the file of an unpacked segment. */
    public long filePosition(long address) {
        return FileFormat.HEADER_BYTES + address - base;
    }
}
