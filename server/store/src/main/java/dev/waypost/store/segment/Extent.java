package dev.waypost.store.segment;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import java.nio.ByteBuffer;

/** Where a blob is: its address in the journal, which never changes, and the size of its content. */
public record Extent(long address, int sizeBytes) {
    /** A stored blob starts with a checksum of its content, seeded with its address. */
    public static final int CHECKSUM_BYTES = Integer.BYTES;

    public static Extent read(Decoder in) {
        return new Extent(in.number(), in.smallNumber());
    }

    public void writeTo(Encoder out) {
        out.number(address).number(sizeBytes);
    }

    public int storedBytes() {
        return CHECKSUM_BYTES + sizeBytes;
    }

    /** Whether the bytes from {@code at} on are this blob's checksum and content. */
    public boolean isIntactIn(ByteBuffer stored, int at) {
        return stored.getInt(at) == Checksum.of(address, stored.slice(at + CHECKSUM_BYTES, sizeBytes));
    }
}
