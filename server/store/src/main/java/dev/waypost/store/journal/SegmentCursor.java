package dev.waypost.store.journal;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Walks the batches of an unpacked segment, front to back. Recovery, history, index repair and salvage all read through
 * it, and differ only in what they do about damage. Each {@link #next} stops at one of three things:
 *
 * <ul>
 *   <li>an intact batch;
 *   <li>a batch of which only blobs are damaged, so that its facts can still be read;
 *   <li>other damage, which reaches up to the next intact batch.
 * </ul>
 */
public final class SegmentCursor implements AutoCloseable {
    private static final int WINDOW_BYTES = 1 << 20;
    private static final int MAX_BATCH_BYTES = 16 << 20;
    private static final long UNKNOWN = -1;

    private final Segment segment;
    private final DiskFile file;
    private final long salt;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowAddress;
    private long address;
    private long end;
    private boolean intact;
    private @Nullable BatchHeader header;

    public SegmentCursor(Disk disk, Segment segment) {
        this(disk, segment, saltOf(disk, segment));
    }

    /** For a segment whose header may be damaged. */
    public SegmentCursor(Disk disk, Segment segment, long salt) {
        this.segment = segment;
        this.file = disk.open(segment.fileName());
        this.salt = salt;
        this.end = segment.base();
    }

    /** Walks the rest of the segment, and divides it into ranges with and without intact batches. */
    public List<BatchRange> ranges() {
        List<BatchRange> ranges = new ArrayList<>();
        while (next()) {
            int last = ranges.size() - 1;
            BatchRange range = last >= 0 && ranges.get(last).intact() == intact
                    ? ranges.remove(last)
                    : new BatchRange(address, address, intact, address);
            boolean endsUnit = intact && !header().continued();
            ranges.add(new BatchRange(range.from(), end(), intact, endsUnit ? end() : range.unitsEnd()));
        }
        return ranges;
    }

    /** Reads the facts between two batch boundaries, which an earlier walk has found readable. */
    public void replay(long from, long to, FactReader reader, LongConsumer afterBatchOfBytes) {
        seek(from);
        while (end() < to && next()) {
            if (!hasIntactFacts()) {
                throw damaged("a batch changed while it was being read");
            }
            decode(reader::readAll);
            afterBatchOfBytes.accept(end() - address);
        }
    }

    /** Whether a later batch records that this address had been synced, so that damage there is not a torn end. */
    public boolean isKnownSynced(long damagedAddress) {
        for (long later = damagedAddress + 1; later < segment.end(); ) {
            BatchHeader found = intactAt(later);
            if (found != null && found.syncedAddress() > damagedAddress) {
                return true;
            }
            later += found == null ? 1 : found.storedBytes();
        }
        return false;
    }

    @Override
    public void close() {
        file.close();
    }

    /** Makes {@link #next} continue at a batch boundary. */
    void seek(long boundary) {
        end = boundary;
    }

    /** Returns false at the segment's end. */
    boolean next() {
        address = end();
        if (address >= segment.end()) {
            return false;
        }
        BatchHeader found = uncheckedAt(address);
        intact = found != null && matches(found, address);
        boolean isReadable = found != null && (intact || found.isIntactExceptForBlobs(bytesOf(found), salt, address));
        header = isReadable ? found : null;
        end = header == null ? UNKNOWN : address + header.storedBytes();
        return true;
    }

    long address() {
        return address;
    }

    /** The end of damage is found byte by byte, so it is looked for only on demand. */
    long end() {
        if (end == UNKNOWN) {
            end = address;
            while (end < segment.end() && intactAt(end) == null) {
                end++;
            }
        }
        return end;
    }

    boolean isIntact() {
        return intact;
    }

    /** Whether {@link #header}, {@link #bytes} and {@link #decode} may be called. */
    boolean hasIntactFacts() {
        return header != null;
    }

    BatchHeader header() {
        return requireNonNull(header);
    }

    /** The whole batch, valid until the cursor moves. */
    ByteBuffer bytes() {
        return bytesOf(header());
    }

    /** Passes the batch's items to the reader. If they are malformed, the exception names file and offset. */
    void decode(Consumer<Decoder> reader) {
        int at = bringIntoWindow(address, header().storedBytes());
        Decoder items = new Decoder(window.array(), at + BatchHeader.BYTES, header().itemBytes());
        StoreException.decode(file, segment.filePosition(address), () -> reader.accept(items));
    }

    FileFault fault() {
        return new FileFault(file.name(), segment.filePosition(address), "a batch fails its checksum");
    }

    StoreException damaged(String finding) {
        return StoreException.damaged(file, segment.filePosition(address), finding);
    }

    private static long saltOf(Disk disk, Segment segment) {
        try (DiskFile file = disk.open(segment.fileName())) {
            return SegmentHeader.read(file).salt();
        }
    }

    private @Nullable BatchHeader intactAt(long start) {
        BatchHeader found = uncheckedAt(start);
        return found != null && matches(found, start) ? found : null;
    }

    private @Nullable BatchHeader uncheckedAt(long start) {
        long leftBytes = Math.min(segment.end() - start, MAX_BATCH_BYTES);
        if (leftBytes < BatchHeader.BYTES) {
            return null;
        }
        int at = bringIntoWindow(start, BatchHeader.BYTES);
        BatchHeader found = BatchHeader.peek(window, at);
        return found == null || found.itemBytes() > leftBytes - BatchHeader.BYTES ? null : found;
    }

    private boolean matches(BatchHeader found, long start) {
        int at = bringIntoWindow(start, found.storedBytes());
        return found.isIntact(window, at, salt, start);
    }

    private ByteBuffer bytesOf(BatchHeader found) {
        int at = bringIntoWindow(address, found.storedBytes());
        return window.slice(at, found.storedBytes());
    }

    /** May replace the window, so call it before using that. Returns where in the window the bytes start. */
    private int bringIntoWindow(long start, int length) {
        if (start < windowAddress || start + length > windowAddress + window.limit()) {
            int size = (int) Math.min(Math.max(length, WINDOW_BYTES), segment.end() - start);
            window = size > window.capacity()
                    ? ByteBuffer.allocate(size)
                    : window.clear().limit(size);
            file.read(segment.filePosition(start), window);
            windowAddress = start;
        }
        return (int) (start - windowAddress);
    }
}
