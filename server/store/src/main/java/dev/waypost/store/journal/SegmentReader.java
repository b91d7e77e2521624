package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the batches of one whole segment, front to back, through a window. */
final class SegmentReader implements AutoCloseable {
    private static final int WINDOW_BYTES = 1 << 20;
    private static final int MAX_BATCH_BYTES = 16 << 20;

    private final Segment segment;
    private final DiskFile file;
    private final long salt;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowAddress;

    SegmentReader(DiskFile file, Segment segment, long salt) {
        this.segment = segment;
        this.file = file;
        this.salt = salt;
    }

    SegmentReader(Disk disk, Segment segment) {
        this.segment = segment;
        this.file = disk.open(segment.fileName());
        this.salt = SegmentHeader.read(file).salt();
    }

    /** The header of the intact batch at this address, if there is one. */
    @Nullable
    BatchHeader batchAt(long address) {
        BatchHeader header = uncheckedAt(address);
        if (header == null) {
            return null;
        }
        int at = bringIntoWindow(address, header.storedBytes());
        return header.isIntact(window, at, salt, address) ? header : null;
    }

    /** The same for a batch of which only messages are damaged. */
    @Nullable
    BatchHeader intactFactsAt(long address) {
        BatchHeader header = uncheckedAt(address);
        return header != null && BlobOnlyDamage.explains(header, bytes(address, header), salt, address) ? header : null;
    }

    /** The address of the next intact batch, or the segment's end. */
    long skipDamage(long address) {
        long next = address;
        while (next < segment.end() && batchAt(next) == null) {
            next++;
        }
        return next;
    }

    void readFacts(long address, BatchHeader header, FactReader reader) {
        int at = bringIntoWindow(address, header.storedBytes());
        decode(address, () -> reader.readAll(new Decoder(window.array(), at + BatchHeader.BYTES, header.itemBytes())));
    }

    void decode(long address, Runnable decoding) {
        StoreException.decode(file, segment.filePosition(address), decoding);
    }

    /** The whole batch, valid until the next call on this reader. */
    ByteBuffer bytes(long address, BatchHeader header) {
        int at = bringIntoWindow(address, header.storedBytes());
        return window.slice(at, header.storedBytes());
    }

    /** Whether some batch further on says that this address had been synced. */
    boolean isMarkedSynced(long address) {
        for (long later = address + 1; later < segment.end(); ) {
            BatchHeader header = batchAt(later);
            if (header != null && header.syncedAddress() > address) {
                return true;
            }
            later += header == null ? 1 : header.storedBytes();
        }
        return false;
    }

    FileFault faultAt(long address) {
        return new FileFault(file.name(), segment.filePosition(address), "a batch fails its checksum");
    }

    StoreException damagedAt(long address, String finding) {
        return StoreException.damaged(file, segment.filePosition(address), finding);
    }

    @Override
    public void close() {
        file.close();
    }

    private @Nullable BatchHeader uncheckedAt(long address) {
        long leftBytes = Math.min(segment.end() - address, MAX_BATCH_BYTES);
        if (leftBytes < BatchHeader.BYTES) {
            return null;
        }
        int at = bringIntoWindow(address, BatchHeader.BYTES);
        BatchHeader header = BatchHeader.peek(window, at);
        return header == null || header.itemBytes() > leftBytes - BatchHeader.BYTES ? null : header;
    }

    private int bringIntoWindow(long address, int length) {
        if (address < windowAddress || address + length > windowAddress + window.limit()) {
            int size = (int) Math.min(Math.max(length, WINDOW_BYTES), segment.end() - address);
            window = size > window.capacity()
                    ? ByteBuffer.allocate(size)
                    : window.clear().limit(size);
            file.read(segment.filePosition(address), window);
            windowAddress = address;
        }
        return (int) (address - windowAddress);
    }
}
