package dev.waypost.store.journal;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Appends batches to the last segment, on the journal's thread. A segment is synced before the next one exists, so
 * only the last can have a torn end.
 */
public final class SegmentWriter implements AutoCloseable {
    /** For batches that belong to no entry of a replicated log. */
    public static final long NO_ENTRY = 0;

    private static final int SMALL_SYNC_BYTES = 32 << 10;
    private static final int SMALL_SYNCS_BEFORE_PREALLOCATING = 64;
    private static final int PREALLOCATED_BYTES = 512 << 10;

    private final Disk disk;
    private final JournalSegments segments;
    private final RandomGenerator random;
    private final long segmentBytes;
    private final LongUnaryOperator endOfStep;
    private ByteBuffer pending = ByteBuffer.allocate(0);
    private DiskFile file;
    private SegmentHeader header;
    private long address;
    private long syncedAddress;
    private long smallSyncs;
    private long preallocatedEnd;
    private long lastBatchMillis;

    /**
     * Continues the last segment, which recovery has cut to its end and synced.
     *
     * @param endOfStep for a batch's time, the time from which later batches go into a new segment
     */
    public SegmentWriter(
            Disk disk,
            JournalSegments segments,
            long segmentBytes,
            LongUnaryOperator endOfStep,
            long lastBatchMillis,
            RandomGenerator random) {
        List<Segment> all = segments.all();
        this.disk = disk;
        this.segments = segments;
        this.random = random;
        this.segmentBytes = segmentBytes;
        this.file = disk.open(all.get(all.size() - 1).fileName());
        this.header = SegmentHeader.read(file);
        this.endOfStep = endOfStep;
        this.lastBatchMillis = lastBatchMillis;
        this.address = all.get(all.size() - 1).end();
        this.syncedAddress = address;
    }

    /** Adds an empty segment to the end of the journal. */
    public static Segment createSegment(Disk disk, JournalSegments segments, SegmentHeader header) {
        Segment segment = Segment.unpacked(header.base(), header.base(), header.createdAtMillis());
        disk.writeAtomically(segment.fileName(), header::writeTo);
        segments.put(segment);
        return segment;
    }

    public long address() {
        return address;
    }

    /** Batches that make up an entry of a replicated log must not be empty. */
    public void write(List<Batch> batches, long entryIndex) {
        for (int i = 0; i < batches.size(); i++) {
            if (batches.get(i).storedBytes() > 0) {
                add(batches.get(i), 2 * entryIndex + (entryIndex != NO_ENTRY && i + 1 < batches.size() ? 1 : 0));
            }
        }
        flush();
    }

    public void sync() {
        if (syncedAddress < address) {
            smallSyncs = address - syncedAddress < SMALL_SYNC_BYTES ? smallSyncs + 1 : 0;
            if (smallSyncs >= SMALL_SYNCS_BEFORE_PREALLOCATING && fileEnd() >= preallocatedEnd) {
                preallocate();
            }
            file.sync();
            syncedAddress = address;
        }
    }

    /**
     * Durably cuts the journal at a batch boundary, from the last file backwards so that a crash leaves no gap. A
     * segment that begins at the boundary stays, since a checkpoint may name it.
     */
    public void truncate(long boundary) {
        if (boundary == address) {
            return;
        }
        while (header.base() > boundary) {
            file.close();
            segments.delete(Segment.unpacked(header.base(), header.base(), 0));
            disk.syncFolder();
            file = disk.open(
                    segments.unpackedAt(header.base() - 1, header.base()).fileName());
            header = SegmentHeader.read(file);
        }
        address = boundary;
        file.truncate(fileEnd());
        file.sync();
        syncedAddress = address;
        preallocatedEnd = 0;
        Segment last = Segment.unpacked(header.base(), address, header.createdAtMillis());
        segments.put(last);
        // The next roll goes by it, as on the nodes that never had the batches that were cut off.
        lastBatchMillis = last.createdAtMillis();
        try (SegmentCursor kept = new SegmentCursor(disk, last)) {
            while (kept.next()) {
                lastBatchMillis = kept.hasIntactFacts() ? kept.header().timeMillis() : lastBatchMillis;
            }
        }
    }

    @Override
    public void close() {
        file.close();
    }

    private void add(Batch batch, long entry) {
        if (batch.position().address() != address) {
            throw new IllegalStateException("batch for " + batch.position() + " arrived at address " + address);
        }
        if (shouldRoll(batch.timeMillis())) {
            roll();
        }
        lastBatchMillis = batch.timeMillis();
        if (pending.remaining() < batch.storedBytes()) {
            flush();
            if (pending.capacity() < batch.storedBytes()) {
                pending = ByteBuffer.allocateDirect(2 * Integer.highestOneBit(batch.storedBytes()));
            }
        }
        BatchHeader batchHeader = new BatchHeader(
                batch.items().remaining(),
                batch.continued(),
                entry,
                batch.position().batchNumber(),
                syncedAddress,
                batch.timeMillis());
        batchHeader.writeBatch(pending, batch.items(), header.salt(), address);
        address += batchHeader.storedBytes();
    }

    /** History expires a segment at a time, so a segment must span little time. */
    private boolean shouldRoll(long nowMillis) {
        long sizeBytes = address - header.base();
        return sizeBytes >= segmentBytes || (sizeBytes > 0 && nowMillis >= endOfStep.applyAsLong(lastBatchMillis));
    }

    private void flush() {
        if (pending.position() > 0) {
            file.write(fileEnd() - pending.position(), pending.flip());
            pending.clear();
        }
    }

    /**
     * Extends the file with zeros ahead of the writes. An fsync that does not grow the file is much cheaper, so when
     * fsyncs are small, this saves more time than writing the zeros takes.
     */
    private void preallocate() {
        preallocatedEnd = Math.min(fileEnd() + PREALLOCATED_BYTES, FileFormat.HEADER_BYTES + segmentBytes);
        if (preallocatedEnd > fileEnd()) {
            file.write(fileEnd(), ByteBuffer.allocate((int) (preallocatedEnd - fileEnd())));
        }
    }

    private long fileEnd() {
        return FileFormat.HEADER_BYTES + address - header.base();
    }

    private void roll() {
        flush();
        // Cuts off preallocated zeros, since a complete segment's length says where it ends.
        file.truncate(fileEnd());
        file.sync();
        syncedAddress = address;
        preallocatedEnd = 0;
        file.close();
        segments.put(Segment.unpacked(header.base(), address, header.createdAtMillis()));
        header = new SegmentHeader(address, lastBatchMillis, random.nextLong());
        file = disk.open(createSegment(disk, segments, header).fileName());
    }
}
