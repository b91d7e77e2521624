package dev.waypost.cluster.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which committed entries count, in the same way on every node. Raft keeps the order of what it has taken, but
 * may refuse one proposal and take the next, or take a deposed leader's late one. So a piece counts only if it is the
 * next of the latest epoch, and a parcel only once it is whole.
 */
public final class Chain {
    private final List<ByteBuffer> pieces = new ArrayList<>();
    private long epoch;
    private long sequence;
    private long address;

    /**
     * Where a chain stands between two parcels.
     *
     * @param address the journal's end after the last parcel
     */
    public record Point(long epoch, long sequence, long address) {
        public static final Point START = new Point(-1, 0, 0);
    }

    public Chain(Point from) {
        epoch = from.epoch();
        sequence = from.sequence();
        address = from.address();
    }

    /** Returns the parcel that this entry completes, if it does. */
    public @Nullable Parcel add(long index, Proposal proposal) {
        switch (proposal.kind()) {
            case OPENING -> {
                epoch = index;
                sequence = 0;
                pieces.clear();
            }
            case BARRIER -> {}
            case PIECE, LAST_PIECE -> {
                if (proposal.epoch() == epoch && proposal.sequence() == sequence) {
                    sequence++;
                    pieces.add(proposal.piece());
                    return proposal.kind() == Proposal.Kind.LAST_PIECE ? assemble() : null;
                }
            }
        }
        return null;
    }

    public long epoch() {
        return epoch;
    }

    /** Null in the middle of a parcel. */
    public @Nullable Point point() {
        return pieces.isEmpty() ? new Point(epoch, sequence, address) : null;
    }

    private Parcel assemble() {
        ByteBuffer whole = ByteBuffer.allocate(
                pieces.stream().mapToInt(ByteBuffer::remaining).sum());
        pieces.forEach(whole::put);
        pieces.clear();
        Parcel parcel = Parcel.read(epoch, whole.array());
        parcel.batches().forEach(batch -> address = batch.end().address());
        return parcel;
    }
}
