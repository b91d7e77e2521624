package dev.waypost.store.index;

import java.util.BitSet;

/** Which slots of the page files are taken. A freed slot stays taken until a checkpoint without it is durable. */
final class PageSlots {
    private final BitSet taken = new BitSet();
    private final BitSet freed = new BitSet();
    private final BitSet freedBeforeCheckpoint = new BitSet();

    /** Takes the lowest free slot, so that the last files become empty as a backlog shrinks. */
    int allocate() {
        int slot = taken.nextClearBit(0);
        taken.set(slot);
        return slot;
    }

    void markTaken(int slot) {
        taken.set(slot);
    }

    void free(int slot) {
        freed.set(slot);
    }

    void checkpointBegan() {
        freedBeforeCheckpoint.or(freed);
        freed.clear();
    }

    void checkpointIsDurable() {
        taken.andNot(freedBeforeCheckpoint);
        freedBeforeCheckpoint.clear();
    }

    /** The numbers of the files that hold a taken slot. */
    BitSet files() {
        BitSet files = new BitSet();
        for (int slot = taken.nextSetBit(0); slot >= 0; ) {
            int file = slot / PageFiles.SLOTS_PER_FILE;
            files.set(file);
            slot = taken.nextSetBit((file + 1) * PageFiles.SLOTS_PER_FILE);
        }
        return files;
    }
}
