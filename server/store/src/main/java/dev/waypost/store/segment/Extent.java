package dev.waypost.store.segment;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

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
}
