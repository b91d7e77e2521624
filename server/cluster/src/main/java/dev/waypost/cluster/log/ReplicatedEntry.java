package dev.waypost.cluster.log;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.JournalPosition;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the replicated log. It holds batches, or names the members, or is empty. The first entry of each term
 * names the members.
 *
 * @param data batches as {@link #encode} writes them: they end a unit, or are all of one unfinished unit
 */
public record ReplicatedEntry(
        long term, long index, ByteBuffer data, @Nullable Members members) {
    /** The most that an entry's batches take in the journal, unless it has only one. */
    public static final int MAX_BYTES = 2 << 20;

    private static final int MAX_BATCH_HEADER_BYTES = 36;

    /** An entry without batches, which is empty unless it names the members. */
    public static ReplicatedEntry of(long term, long index, @Nullable Members members) {
        return new ReplicatedEntry(term, index, ByteBuffer.allocate(0), members);
    }

    /** Leaves out the batches that have no items. */
    public static ByteBuffer encode(List<Batch> batches) {
        int sizeBytes = 0;
        for (Batch batch : batches) {
            sizeBytes += MAX_BATCH_HEADER_BYTES + batch.items().remaining();
        }
        byte[] bytes = new byte[sizeBytes];
        int at = 0;
        for (Batch batch : batches) {
            ByteBuffer items = batch.items();
            if (items.hasRemaining()) {
                at = Encoder.putNumber(batch.position().address(), bytes, at);
                at = Encoder.putNumber(batch.position().batchNumber(), bytes, at);
                at = Encoder.putNumber(batch.timeMillis(), bytes, at);
                at = Encoder.putNumber(batch.continued() ? 1 : 0, bytes, at);
                at = Encoder.putNumber(items.remaining(), bytes, at);
                items.get(items.position(), bytes, at, items.remaining());
                at += items.remaining();
            }
        }
        return ByteBuffer.wrap(bytes, 0, at);
    }

    /** They are views of the data. */
    public List<Batch> batches() {
        List<Batch> batches = new ArrayList<>();
        byte[] bytes = data.array();
        for (Decoder in = new Decoder(bytes, data.arrayOffset() + data.position(), data.remaining()); in.hasMore(); ) {
            JournalPosition position = new JournalPosition(in.number(), in.number());
            long timeMillis = in.number();
            boolean continued = in.flag();
            int start = in.nested().position();
            ByteBuffer items = ByteBuffer.wrap(bytes, start, in.position() - start);
            batches.add(new Batch(position, items, timeMillis, continued, false, () -> {}));
        }
        return batches;
    }
}
