package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;
import java.nio.ByteBuffer;

/**
 * Journal items that are written together, and the callback that waits until they are durable.
 *
 * @param items empty if the batch only keeps outputs in order; it then takes no address and is not written
 * @param continued the batch is atomic with the next one: recovery keeps both or neither
 */
public record Batch(
        JournalPosition position,
        ByteBuffer items,
        long timeMillis,
        boolean continued,
        boolean needsSync,
        Runnable whenDurable) {

    /** The position after this batch, which must not be empty. */
    public JournalPosition end() {
        return new JournalPosition(position.address() + storedBytes(), position.batchNumber() + 1);
    }

    public Decoder decoder() {
        return new Decoder(items.array(), items.arrayOffset() + items.position(), items.remaining());
    }

    public int storedBytes() {
        return items.hasRemaining() ? BatchHeader.BYTES + items.remaining() : 0;
    }
}
