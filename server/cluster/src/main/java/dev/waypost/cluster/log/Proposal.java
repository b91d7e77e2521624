package dev.waypost.cluster.log;

import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;

/**
 * The content of one entry of the replicated log.
 *
 * @param epoch the index of the entry that opened its leader's epoch
 * @param sequence how many pieces came before it in that epoch
 */
public record Proposal(Kind kind, long epoch, long sequence, ByteBuffer piece) {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 2 + 2 * Long.BYTES;

    /** Opens an epoch. Entries of the previous leader that commit after it are ignored. */
    public static final Proposal OPEN_EPOCH = new Proposal(Kind.OPEN_EPOCH, 0, 0, ByteBuffer.allocate(0));

    /** Changes nothing: its commit shows that a majority follows this leader now. */
    public static final Proposal BARRIER = new Proposal(Kind.BARRIER, 0, 0, ByteBuffer.allocate(0));

    /** Changes nothing, and takes room in the log. */
    public static Proposal padding(int bytes) {
        return new Proposal(Kind.BARRIER, 0, 0, ByteBuffer.allocate(bytes));
    }

    public enum Kind {
        OPEN_EPOCH(1),
        BARRIER(2),
        /** A piece of a {@link ReplicatedBatch} that is not its last. */
        PIECE(3),
        LAST_PIECE(4);

        private final byte code;

        Kind(int code) {
            this.code = (byte) code;
        }

        private static Kind of(byte code) {
            for (Kind kind : values()) {
                if (kind.code == code) {
                    return kind;
                }
            }
            throw new StoreException("the replicated log has an entry of kind " + code + ", from a later Waypost");
        }
    }

    /** The piece is a view of the given buffer. */
    public static Proposal read(ByteBuffer bytes) {
        byte version = bytes.get();
        if (version != VERSION) {
            throw new StoreException("the replicated log has format version %d, and this Waypost reads version %d"
                    .formatted(version, VERSION));
        }
        return new Proposal(Kind.of(bytes.get()), bytes.getLong(), bytes.getLong(), bytes.slice());
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(HEADER_BYTES + piece.remaining())
                .put(VERSION)
                .put(kind.code)
                .putLong(epoch)
                .putLong(sequence)
                .put(piece.duplicate())
                .array();
    }
}
