package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The header of a stored batch.
 *
 * @param entry twice the index of its entry in a cluster's log, plus 1 if that goes on in the next batch; 0 on a
 *     standalone broker
 * @param syncedAddress everything below it was synced before this batch was written
 */
record BatchHeader(int itemBytes, boolean continued, long entry, long number, long syncedAddress, long timeMillis) {
    static final int BYTES = 48;

    private static final short CONTINUED = 1;
    // One journal is one group so far.
    private static final int REPLICATION_GROUP = 0;

    /** Parses a header, or returns null if these bytes cannot be one. Only {@link #isIntact} makes it certain. */
    static @Nullable BatchHeader peek(ByteBuffer bytes, int at) {
        short flags = bytes.getShort(at + 6);
        int itemBytes = bytes.getInt(at + 8);
        if (bytes.getShort(at + 4) != FileFormat.VERSION || (flags & ~CONTINUED) != 0 || itemBytes <= 0) {
            return null;
        }
        return new BatchHeader(
                itemBytes,
                flags == CONTINUED,
                bytes.getLong(at + 16),
                bytes.getLong(at + 24),
                bytes.getLong(at + 32),
                bytes.getLong(at + 40));
    }

    /** Whether the batch that starts here has the checksum of its content, its file and its address. */
    boolean isIntact(ByteBuffer bytes, int at, long salt, long address) {
        return bytes.getInt(at) == checksum(bytes, at, salt, address);
    }

    /**
     * Whether the batch fails its checksum only because of its blobs, so that its facts can still be trusted. A CRC
     * depends on a run of bytes only through that run's own CRC. So this alters a copy of each damaged blob until it
     * matches its stored checksum. If the batch then matches its checksum too, everything else in it is intact.
     */
    boolean isIntactExceptForBlobs(ByteBuffer batch, long salt, long address) {
        ByteBuffer copy = ByteBuffer.allocate(batch.remaining()).put(batch.duplicate());
        try {
            for (Decoder items = new Decoder(copy.array(), BYTES, itemBytes); items.hasMore(); ) {
                int kind = items.smallNumber();
                int at = items.nested().position();
                int contentBytes = items.position() - at - Extent.CHECKSUM_BYTES;
                if (kind == FactReader.BLOB && contentBytes >= Integer.BYTES) {
                    Checksum.force(copy.getInt(at), address + at, copy.slice(at + Extent.CHECKSUM_BYTES, contentBytes));
                }
            }
        } catch (IndexOutOfBoundsException | ArithmeticException malformed) {
            return false;
        }
        return isIntact(copy, 0, salt, address);
    }

    void writeBatch(ByteBuffer target, ByteBuffer items, long salt, long address) {
        int at = target.position();
        target.putInt(0)
                .putShort((short) FileFormat.VERSION)
                .putShort(continued ? CONTINUED : 0)
                .putInt(itemBytes)
                .putInt(REPLICATION_GROUP)
                .putLong(entry)
                .putLong(number)
                .putLong(syncedAddress)
                .putLong(timeMillis)
                .put(items.duplicate());
        target.putInt(at, checksum(target, at, salt, address));
    }

    long entryIndex() {
        return entry >> 1;
    }

    boolean endsEntry() {
        return (entry & 1) == 0;
    }

    int storedBytes() {
        return BYTES + itemBytes;
    }

    private int checksum(ByteBuffer bytes, int at, long salt, long address) {
        return Checksum.of(salt ^ address, bytes.slice(at + Integer.BYTES, storedBytes() - Integer.BYTES));
    }
}
