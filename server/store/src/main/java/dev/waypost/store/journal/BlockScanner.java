package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads a segment once, as it grows, and cuts it into {@link JournalBlock blocks} for history's index. */
public final class BlockScanner {
    private static final int BLOCK_BYTES = 64 << 10;

    private final Disk disk;
    private final DamageLog damage;
    private final CRC32C crc = new CRC32C();
    private ByteBuffer batch = ByteBuffer.allocate(0);
    private boolean hasDamagedBlob;
    private long batchAddress;
    private long address;
    private long start;
    private int continuedBytes;
    private long startMillis;
    private long earliestMillis = Long.MAX_VALUE;
    private long latestMillis;

    public BlockScanner(Disk disk, long base, DamageLog damage) {
        this.damage = damage;
        this.disk = disk;
        this.address = base;
        this.start = base;
    }

    /**
     * Reads up to the segment's end, which must be a batch boundary. Skips each batch with damaged facts.
     *
     * @param whenComplete gets each block after its last fact
     */
    public void advance(Segment segment, FactReader reader, Consumer<JournalBlock> whenComplete) {
        if (address >= segment.end()) {
            return;
        }
        try (SegmentCursor batches = new SegmentCursor(disk, segment)) {
            batches.seek(address);
            while (batches.next()) {
                hasDamagedBlob = !batches.isIntact();
                if (hasDamagedBlob) {
                    damage.report(batches.fault());
                }
                if (batches.hasIntactFacts()) {
                    batch = batches.bytes();
                    batchAddress = address;
                    batches.decode(items -> readBatch(items, batches.header().timeMillis(), reader, whenComplete));
                } else {
                    whenComplete.accept(openBlock());
                    address = batches.end();
                    begin(0, latestMillis);
                }
            }
        }
        batch = ByteBuffer.allocate(0);
    }

    /** The block that is not complete yet. It may be empty. */
    public JournalBlock openBlock() {
        return new JournalBlock(
                start, (int) (address - start), continuedBytes, startMillis, earliestMillis, latestMillis, (int)
                        crc.getValue());
    }

    /** While a fact is being read: a blob's content, if it is in the same batch and known to be intact. */
    public @Nullable ByteBuffer blobInCurrentBatch(Extent blob) {
        return blob.address() < batchAddress || hasDamagedBlob
                ? null
                : batch.slice((int) (blob.address() - batchAddress) + Extent.CHECKSUM_BYTES, blob.sizeBytes());
    }

    private void readBatch(Decoder items, long millis, FactReader reader, Consumer<JournalBlock> whenComplete) {
        earliestMillis = Math.min(earliestMillis, millis);
        latestMillis = Math.max(latestMillis, millis);
        while (items.hasMore()) {
            int at = items.position() - batch.arrayOffset();
            if (batchAddress + at - start >= BLOCK_BYTES) {
                consumeUpTo(at);
                whenComplete.accept(openBlock());
                begin(batch.limit() - at, millis);
            }
            reader.readItem(items);
        }
        consumeUpTo(batch.limit());
    }

    private void consumeUpTo(int at) {
        int from = (int) (address - batchAddress);
        crc.update(batch.array(), batch.arrayOffset() + from, at - from);
        address = batchAddress + at;
    }

    private void begin(int left, long millis) {
        crc.reset();
        start = address;
        continuedBytes = left;
        startMillis = millis;
        earliestMillis = millis;
        latestMillis = millis;
    }
}
