package dev.waypost.store.journal;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Reads a whole segment that may be damaged anywhere, and goes on after each bad batch with the next good one. */
public final class SegmentAudit implements AutoCloseable {
    private final Segment segment;
    private final SegmentReader batches;

    /** The salt is given, as the file's header may be among the damage. */
    public SegmentAudit(Disk disk, Segment segment, long salt) {
        this.segment = segment;
        this.batches = new SegmentReader(disk.open(segment.fileName()), segment, salt);
    }

    public List<BatchRange> ranges() {
        List<BatchRange> runs = new ArrayList<>();
        for (long address = segment.base(); address < segment.end(); ) {
            BatchRange next = batches.batchAt(address) == null ? damagedFrom(address) : intactFrom(address);
            runs.add(next);
            address = next.to();
        }
        return runs;
    }

    /** Whether a later batch says that this address had been synced. */
    public boolean isMarkedSynced(long address) {
        return batches.isMarkedSynced(address);
    }

    /** Reads the facts between two batches' starts, with only intact batches between. */
    public void replay(long from, long to, FactReader reader, LongConsumer afterBatchOfBytes) {
        for (long address = from; address < to; ) {
            BatchHeader header = batches.batchAt(address);
            if (header == null) {
                throw batches.damagedAt(address, "a batch changed while it was being read");
            }
            batches.readFacts(address, header, reader);
            afterBatchOfBytes.accept(header.storedBytes());
            address += header.storedBytes();
        }
    }

    @Override
    public void close() {
        batches.close();
    }

    private BatchRange intactFrom(long from) {
        long address = from;
        long unitsEnd = from;
        for (BatchHeader header = batches.batchAt(address); header != null; header = batches.batchAt(address)) {
            address += header.storedBytes();
            unitsEnd = header.continued() ? unitsEnd : address;
        }
        return new BatchRange(from, address, true, unitsEnd);
    }

    private BatchRange damagedFrom(long from) {
        return new BatchRange(from, batches.skipDamage(from), false, from);
    }
}
