package dev.waypost.store.segment;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import org.jspecify.annotations.Nullable;

/** A segment that one thread has open for a run of reads. */
final class OpenSegment implements AutoCloseable {
    static final long ABSENT = -1;

    private final Segment segment;
    private final long end;
    private final DiskFile file;
    private @Nullable PackedSegmentFile packed;

    OpenSegment(Segment segment, long end, DiskFile file) {
        this.segment = segment;
        this.end = end;
        this.file = file;
    }

    DiskFile file() {
        return file;
    }

    boolean covers(long address) {
        return address >= segment.base() && address < end;
    }

    /** The blob's position in the file, or {@link #ABSENT} if packing dropped it. */
    long positionOf(long address, DamageLog damage) {
        if (!segment.packed()) {
            return segment.filePosition(address);
        }
        if (packed == null) {
            FileFormat.correctHeader(file, damage);
            packed = new PackedSegmentFile(file);
        }
        return packed.positionOf(address);
    }

    @Override
    public void close() {
        file.close();
    }
}
