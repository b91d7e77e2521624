package dev.waypost.store.journal;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The newest part of the journal, in memory. Batches are built in place here, the log reads them from here, and so
 * does a consumer that keeps up. Memory is reused once the log has released it, so what is not here is in a file.
 */
final class JournalTail {
    private final DurableLog log;
    private final int bufferBytes;
    private int keptBuffers;
    private final ArrayDeque<Buffer> buffers = new ArrayDeque<>();

    JournalTail(DurableLog log, int bufferBytes, int keptBytes) {
        this.log = log;
        this.bufferBytes = bufferBytes;
        keep(keptBytes);
    }

    /** Less takes effect with the next buffer. */
    void keep(int bytes) {
        keptBuffers = Math.max(1, bytes / bufferBytes);
    }

    /** Starts a buffer at the end of the journal. */
    Buffer extend(long address, int neededBytes) {
        byte[] memory = null;
        while (buffers.size() >= keptBuffers && buffers.getFirst().endAddress() <= log.releasedAddress()) {
            memory = buffers.removeFirst().bytes;
        }
        if (memory == null || memory.length < neededBytes) {
            memory = new byte[Math.max(bufferBytes, neededBytes)];
        }
        buffers.addLast(new Buffer(address, memory));
        return buffers.getLast();
    }

    boolean contains(long address) {
        return !buffers.isEmpty() && address >= buffers.getFirst().address;
    }

    byte @Nullable [] copy(long address, int length) {
        if (!contains(address)) {
            return null;
        }
        Iterator<Buffer> newestFirst = buffers.descendingIterator();
        Buffer buffer = newestFirst.next();
        while (address < buffer.address) {
            buffer = newestFirst.next();
        }
        int start = (int) (address - buffer.address);
        return Arrays.copyOfRange(buffer.bytes, start, start + length);
    }

    /** The bytes at consecutive addresses. No batch spans two buffers. */
    static final class Buffer {
        final long address;
        final byte[] bytes;
        int used;

        Buffer(long address, byte[] bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        long endAddress() {
            return address + used;
        }
    }
}
