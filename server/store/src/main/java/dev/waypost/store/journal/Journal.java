package dev.waypost.store.journal;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Collects facts and blobs into batches, on the engine's thread. Everything appended between two calls of {@link #seal}
 * is one <em>unit</em>, which survives a crash whole or not at all. If a unit outgrows a batch, that batch is marked as
 * continued.
 */
public final class Journal {
    private static final int MAX_UNRELEASED_BYTES = 8 << 20;
    private static final int NO_OPEN_BATCH = -1;

    /** As {@link #rollAtMillis}: the segment rolls at the end of the time step in which the clock is next set. */
    private static final long ROLL_TIME_PENDING = Long.MIN_VALUE;

    private final DurableLog log;
    private final JournalTail tail;
    private final long lingerMillis;

    /** Segments roll at fixed steps of time. For a batch's time, this gives the time at which its segment rolls. */
    private final LongUnaryOperator endOfStep;

    private List<Batch> lingering = new ArrayList<>();
    private JournalTail.Buffer buffer;
    private int batchStart = NO_OPEN_BATCH;
    private long batchNumber;
    private long nowMillis;
    private boolean needsSync;
    /** When the last segment has to roll, so that it can expire even on an idle broker. */
    private long rollAtMillis;

    public Journal(
            DurableLog log,
            JournalPosition end,
            int batchBytes,
            int tailBytes,
            long lingerMillis,
            LongUnaryOperator endOfStep) {
        this.endOfStep = endOfStep;
        this.rollAtMillis = end.address() == 0 ? Long.MAX_VALUE : ROLL_TIME_PENDING;
        this.lingerMillis = lingerMillis;
        this.log = log;
        this.tail = new JournalTail(log, batchBytes, tailBytes);
        this.buffer = new JournalTail.Buffer(end.address(), new byte[0]);
        this.batchNumber = end.batchNumber();
    }

    /** Sets the time that batches are stamped with. */
    public void setTime(long nowMillis) {
        this.nowMillis = nowMillis;
        if (rollAtMillis == ROLL_TIME_PENDING) {
            rollAtMillis = endOfStep.applyAsLong(nowMillis);
        }
    }

    public void appendFact(int kind, Encoder fact) {
        int at = appendItem(kind, fact.size());
        fact.copyTo(buffer.bytes, at);
    }

    public Extent appendBlob(byte[] content) {
        int at = appendItem(FactReader.BLOB, Extent.CHECKSUM_BYTES + content.length);
        long address = buffer.address + at;
        ByteBuffer.wrap(buffer.bytes).putInt(at, Checksum.of(address, content, 0, content.length));
        System.arraycopy(content, 0, buffer.bytes, at + Extent.CHECKSUM_BYTES, content.length);
        return new Extent(address, content.length);
    }

    /** Makes the next seal wait for an fsync, and not just for a write. */
    public void requireSync() {
        needsSync = true;
    }

    public boolean hasUnsealedItems() {
        return batchStart != NO_OPEN_BATCH;
    }

    /** Hands what was appended to the log. {@code whenDurable} runs on the log's thread, after all earlier ones. */
    public void seal(Runnable whenDurable) {
        closeBatch(false, whenDurable);
        submit();
    }

    /**
     * Seals facts that no output waits for, such as an ack's. They linger for a moment, to share the fsync of a later
     * seal. Call it again at {@link #lingerUntilMillis}.
     *
     * @param whenDurable is dropped if there is no fact to seal
     */
    public void sealLingering(Runnable whenDurable) {
        if (hasUnsealedItems()) {
            closeBatch(false, whenDurable);
        } else if (nowMillis >= rollAtMillis) {
            // The next step's first batch begins a new segment, on every node of a cluster.
            appendBlob(new byte[0]);
            closeBatch(false, () -> {});
            rollAtMillis = Long.MAX_VALUE;
        }
        if (lingerUntilMillis() <= nowMillis) {
            submit();
        }
    }

    public long lingerUntilMillis() {
        if (lingering.isEmpty()) {
            return rollAtMillis;
        }
        long sinceMillis = lingering.get(0).timeMillis();
        boolean clockWasSetBack = nowMillis < sinceMillis;
        return clockWasSetBack ? nowMillis : sinceMillis + lingerMillis;
    }

    /** Moves the end forward on a follower, whose batches are built by the leader and reach the files directly. */
    public void skipTo(JournalPosition end) {
        buffer = new JournalTail.Buffer(end.address(), buffer.bytes);
        batchNumber = end.batchNumber();
        rollAtMillis = ROLL_TIME_PENDING;
    }

    /** The position after the last seal, as long as nothing has been appended since. */
    public JournalPosition end() {
        return new JournalPosition(endAddress(), batchNumber);
    }

    /** Changes how much of the journal's end stays in memory. */
    public void setTailBytes(int bytes) {
        tail.keep(bytes);
    }

    public long endAddress() {
        return buffer.endAddress();
    }

    /** Everything below this address can be read from the journal's files. Callable from any thread. */
    public long releasedAddress() {
        return log.releasedAddress();
    }

    /** False while the log is so far behind that no new work should be taken on. */
    public boolean hasRoom() {
        return endAddress() - log.releasedAddress() < MAX_UNRELEASED_BYTES;
    }

    public boolean isInMemory(long address) {
        return tail.contains(address);
    }

    /** A copy of a blob's content, if it is recent enough to be in memory. */
    public byte @Nullable [] readFromMemory(long address, int sizeBytes) {
        return tail.copy(address + Extent.CHECKSUM_BYTES, sizeBytes);
    }

    /** Drops the batches that linger, and their callbacks. */
    public void close() {
        lingering.clear();
    }

    /** Appends an item's kind and length, and returns the position in the buffer where its content goes. */
    private int appendItem(int kind, int sizeBytes) {
        int itemBytes = Encoder.sizeOfNumber(kind) + Encoder.sizeOfNumber(sizeBytes) + sizeBytes;
        if (buffer.bytes.length - buffer.used < BatchHeader.BYTES + itemBytes) {
            if (hasUnsealedItems()) {
                closeBatch(true, () -> {});
                submit();
            }
            buffer = tail.extend(endAddress(), BatchHeader.BYTES + itemBytes);
        }
        if (!hasUnsealedItems()) {
            batchStart = buffer.used;
            buffer.used += BatchHeader.BYTES;
        }
        Encoder.putNumber(sizeBytes, buffer.bytes, Encoder.putNumber(kind, buffer.bytes, buffer.used));
        buffer.used += itemBytes;
        return buffer.used - sizeBytes;
    }

    private void closeBatch(boolean continued, Runnable whenDurable) {
        JournalPosition position = end();
        ByteBuffer items = ByteBuffer.wrap(buffer.bytes, 0, 0);
        if (hasUnsealedItems()) {
            position = new JournalPosition(buffer.address + batchStart, batchNumber++);
            items.limit(buffer.used).position(batchStart + BatchHeader.BYTES);
            batchStart = NO_OPEN_BATCH;
            rollAtMillis = endOfStep.applyAsLong(nowMillis);
        }
        lingering.add(new Batch(position, items, nowMillis, continued, needsSync && !continued, whenDurable));
        needsSync &= continued;
    }

    private void submit() {
        log.append(lingering);
        lingering = new ArrayList<>();
    }
}
