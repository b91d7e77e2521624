package dev.waypost.store.journal;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.segment.JournalSegments;
import org.jspecify.annotations.Nullable;

/** Reads the batches between two boundaries, across segments. It fails at a batch whose facts cannot be read. */
public final class BatchReader implements AutoCloseable {
    private final Disk disk;
    private final JournalSegments segments;
    private final long to;
    private long address;
    private @Nullable SegmentCursor cursor;

    public BatchReader(Disk disk, JournalSegments segments, long from, long to) {
        this.disk = disk;
        this.segments = segments;
        this.address = from;
        this.to = to;
    }

    /** Returns false at the end. */
    public boolean next() {
        if (address >= to) {
            return false;
        }
        while (cursor == null || !cursor.next()) {
            close();
            cursor = new SegmentCursor(disk, segments.unpackedAt(address, to));
            cursor.seek(address);
        }
        if (!cursor.hasIntactFacts()) {
            throw cursor.damaged("a batch that had been synced fails its checksum");
        }
        address = cursor.end();
        return true;
    }

    /** Its items are valid until the reader moves. */
    public Batch batch() {
        BatchHeader header = cursor().header();
        return new Batch(
                new JournalPosition(cursor().address(), header.number()),
                cursor().bytes().position(BatchHeader.BYTES),
                header.timeMillis(),
                header.continued(),
                false,
                () -> {});
    }

    public void readFacts(FactReader reader) {
        cursor().decode(reader::readAll);
    }

    /** Null unless a blob of the batch is damaged. */
    public @Nullable FileFault blobFault() {
        return cursor().isIntact() ? null : cursor().fault();
    }

    /** The index of the replicated log's entry that the batch belongs to. */
    public long entryIndex() {
        return cursor().header().entryIndex();
    }

    public boolean endsEntry() {
        return cursor().header().endsEntry();
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }

    private SegmentCursor cursor() {
        return requireNonNull(cursor);
    }
}
