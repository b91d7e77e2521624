package dev.waypost.store.journal;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The newest part of the journal, in memory. Batches are built in place here, the log reads them from here, and so
 * does a consumer that keeps up. Memory is reused once the log has released it, so what is not here is in a file.
 */
final class Tail {
    private final Log log;
    private final int blockBytes;
    private final int keptBlocks;
    private final ArrayDeque<Block> blocks = new ArrayDeque<>();

    Tail(Log log, int blockBytes, int keptBytes) {
        this.log = log;
        this.blockBytes = blockBytes;
        this.keptBlocks = Math.max(1, keptBytes / blockBytes);
    }

    /** Starts a buffer at the end of the journal. */
    Block extend(long address, int neededBytes) {
        byte[] memory = null;
        while (blocks.size() >= keptBlocks && blocks.getFirst().endAddress() <= log.releasedAddress()) {
            memory = blocks.removeFirst().bytes;
        }
        if (memory == null || memory.length < neededBytes) {
            memory = new byte[Math.max(blockBytes, neededBytes)];
        }
        blocks.addLast(new Block(address, memory));
        return blocks.getLast();
    }

    boolean holds(long address) {
        return !blocks.isEmpty() && address >= blocks.getFirst().address;
    }

    byte @Nullable [] copy(long address, int length) {
        if (!holds(address)) {
            return null;
        }
        Iterator<Block> newestFirst = blocks.descendingIterator();
        Block block = newestFirst.next();
        while (address < block.address) {
            block = newestFirst.next();
        }
        int start = (int) (address - block.address);
        return Arrays.copyOfRange(block.bytes, start, start + length);
    }

    /** The bytes at consecutive addresses. No batch spans two buffers. */
    static final class Block {
        final long address;
        final byte[] bytes;
        int used;

        Block(long address, byte[] bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        long endAddress() {
            return address + used;
        }
    }
}
