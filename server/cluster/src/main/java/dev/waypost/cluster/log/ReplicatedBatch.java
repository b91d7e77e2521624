package dev.waypost.cluster.log;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.journal.SegmentWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Whole units of the journal that are replicated together, in one or more Raft entries.
 *
 * @param batches empty if it has no facts, and only outputs wait for its commit
 */
public record ReplicatedBatch(long epoch, List<Batch> batches) {
    /** The batches are views of the given array. */
    static ReplicatedBatch read(long epoch, byte[] bytes) {
        List<Batch> batches = new ArrayList<>();
        for (Decoder in = new Decoder(bytes); in.hasMore(); ) {
            JournalPosition position = new JournalPosition(in.number(), in.number());
            long timeMillis = in.number();
            boolean continued = in.flag();
            int start = in.nested().position();
            ByteBuffer items = ByteBuffer.wrap(bytes, start, in.position() - start);
            batches.add(new Batch(position, items, timeMillis, continued, false, () -> {}));
        }
        return new ReplicatedBatch(epoch, batches);
    }

    static void write(Batch batch, Encoder out) {
        if (batch.storedBytes() > 0) {
            out.number(batch.position().address())
                    .number(batch.position().batchNumber())
                    .number(batch.timeMillis())
                    .flag(batch.continued())
                    .bytes(batch.items());
        }
    }

    /** Writes the batches that the journal lacks, and returns them. After a restart, Raft repeats some that it has. */
    public List<Batch> writeTo(SegmentWriter files) {
        long end = files.address();
        List<Batch> lacking = batches.stream()
                .filter(batch -> batch.position().address() >= end)
                .toList();
        files.write(lacking, epoch);
        return lacking;
    }
}
