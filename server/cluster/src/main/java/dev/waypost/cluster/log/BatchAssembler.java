package dev.waypost.cluster.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reassembles replicated batches from committed Raft entries, in the same way on every node. Raft keeps the order of
 * the entries that it accepts, but may reject one proposal and accept the next, or accept a deposed leader's late
 * proposal. So a piece counts only if it is the next in the latest epoch, and a batch only once it is complete.
 */
public final class BatchAssembler {
    private final List<ByteBuffer> pieces = new ArrayList<>();
    private long epoch;
    private long sequence;
    private long address;

    /**
     * The assembler's state between two replicated batches, from which another assembler can resume.
     *
     * @param address the journal's end after the last batch
     */
    public record ResumePoint(long epoch, long sequence, long address) {
        public static final ResumePoint START = new ResumePoint(-1, 0, 0);
    }

    public BatchAssembler(ResumePoint from) {
        epoch = from.epoch();
        sequence = from.sequence();
        address = from.address();
    }

    /** Returns the replicated batch that this entry completes, if any. */
    public @Nullable ReplicatedBatch add(long index, Proposal proposal) {
        switch (proposal.kind()) {
            case OPEN_EPOCH -> {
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

    /** Null in the middle of a replicated batch. */
    public @Nullable ResumePoint point() {
        return pieces.isEmpty() ? new ResumePoint(epoch, sequence, address) : null;
    }

    private ReplicatedBatch assemble() {
        ByteBuffer whole = ByteBuffer.allocate(
                pieces.stream().mapToInt(ByteBuffer::remaining).sum());
        pieces.forEach(whole::put);
        pieces.clear();
        ReplicatedBatch replicated = ReplicatedBatch.read(epoch, whole.array());
        replicated.batches().forEach(batch -> address = batch.end().address());
        return replicated;
    }
}
