package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;
import java.nio.ByteBuffer;

/**
 * Items on their way to the log, and what waits for them.
 *
 * @param items empty if the batch only keeps outputs in line; it then takes no address and is not written
 * @param continued the batch counts only together with the next one
 */
public record Batch(
        Position position,
        ByteBuffer items,
        long timeMillis,
        boolean continued,
        boolean needsSync,
        Runnable whenDurable) {

    /** Of a batch that is not empty. */
    public Position end() {
        return new Position(position.address() + storedBytes(), position.batchNumber() + 1);
    }

    public Decoder decoder() {
        return new Decoder(items.array(), items.arrayOffset() + items.position(), items.remaining());
    }

    public int storedBytes() {
        return items.hasRemaining() ? BatchHeader.BYTES + items.remaining() : 0;
    }
}
