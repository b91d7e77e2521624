package dev.waypost.engine.api.shard;

/**
 * The offsets of the messages of a queue that has moved. A message keeps the low bits of its offset, by which history
 * follows it. The high bits grow with each move, so a timer that a shard has kept from an earlier stay finds no message.
 */
public final class MovedOffsets {
    public static final int MAX_MOVES = 8000;

    private static final int LOW_BITS = 48;

    private MovedOffsets() {}

    /** What is the same on every shard. */
    public static long identity(long offset) {
        return offset & ((1L << LOW_BITS) - 1);
    }

    /** Whether a message has come from the ready index of another shard, or has entered this shard's. */
    public static boolean isOfIndex(long offset) {
        return (offset >> LOW_BITS) % 2 == 0;
    }

    /** For a message that is copied into the ready index, in the queue's move with this number. */
    public static long inIndex(long offset, int moveCount) {
        return ((2L * moveCount) << LOW_BITS) | identity(offset);
    }

    /** For a message that had left the index. It differs from that of its copy there, and comes before all of those. */
    public static long beforeIndex(long offset, int moveCount) {
        return inIndex(offset, moveCount) - (1L << LOW_BITS);
    }
}
