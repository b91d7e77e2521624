package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;

/** Tells whether a batch fails its checksum only because of its blobs, so that its facts can still be trusted. */
final class BlobOnlyDamage {
    private BlobOnlyDamage() {}

    /**
     * A CRC depends on a run of bytes only through that run's own CRC. So this alters a copy of each damaged blob until
     * it matches its stored checksum. If the batch then matches its checksum too, everything else in it is intact.
     */
    static boolean explains(BatchHeader header, ByteBuffer batch, long salt, long address) {
        byte[] copy = new byte[batch.remaining()];
        batch.duplicate().get(copy);
        ByteBuffer bytes = ByteBuffer.wrap(copy);
        try {
            for (Decoder items = new Decoder(copy, BatchHeader.BYTES, header.itemBytes()); items.hasMore(); ) {
                int kind = items.smallNumber();
                int at = items.nested().position();
                int contentBytes = items.position() - at - Extent.CHECKSUM_BYTES;
                if (kind == FactReader.BLOB && contentBytes >= Integer.BYTES) {
                    Checksum.force(
                            bytes.getInt(at), address + at, bytes.slice(at + Extent.CHECKSUM_BYTES, contentBytes));
                }
            }
        } catch (IndexOutOfBoundsException | ArithmeticException malformed) {
            return false;
        }
        return header.isIntact(bytes, 0, salt, address);
    }
}
