package dev.waypost.store.journal;

import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies stored batches between replicas. Each replica seeds their checksums with a salt of its own, so a batch travels
 * with a checksum that is seeded with its address alone.
 */
public final class BatchCopy {
    private static final long NO_SALT = 0;
    private static final int BYTES_PER_READ = 1 << 20;

    private BatchCopy() {}

    /** The first intact batches from a batch boundary up to the segment's end, by address. */
    public static Map<Long, byte[]> read(Disk disk, Segment segment, long from, DamageLog damage) {
        Map<Long, byte[]> intact = new HashMap<>();
        try (SegmentCursor batches = new SegmentCursor(disk, segment)) {
            batches.seek(from);
            for (int bytes = 0; bytes < BYTES_PER_READ && batches.next(); ) {
                if (batches.isIntact()) {
                    ByteBuffer stored = batches.bytes();
                    ByteBuffer copy =
                            ByteBuffer.allocate(stored.remaining()).put(stored).flip();
                    intact.put(
                            batches.address(),
                            withSalt(copy, NO_SALT, batches.address()).array());
                    bytes += copy.limit();
                } else {
                    damage.report(batches.fault());
                }
            }
        }
        return intact;
    }

    /** Verifies a batch that {@link #read} has returned, and returns it as this segment stores it. Null if it fails. */
    public static @Nullable ByteBuffer toStored(byte[] received, long address, SegmentHeader target) {
        ByteBuffer batch = ByteBuffer.wrap(received);
        BatchHeader header = received.length < BatchHeader.BYTES ? null : BatchHeader.peek(batch, 0);
        return header != null && header.storedBytes() == received.length && header.isIntact(batch, 0, NO_SALT, address)
                ? withSalt(batch, target.salt(), address)
                : null;
    }

    private static ByteBuffer withSalt(ByteBuffer batch, long salt, long address) {
        return batch.putInt(0, Checksum.of(salt ^ address, batch.slice(Integer.BYTES, batch.limit() - Integer.BYTES)));
    }
}
