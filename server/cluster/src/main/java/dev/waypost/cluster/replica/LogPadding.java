package dev.waypost.cluster.replica;

import dev.waypost.cluster.log.Proposal;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.store.checkpoint.Retention;
import java.util.concurrent.CompletableFuture;

/**
 * Lets old message bodies leave the Raft log of a quiet cluster. Ratis deletes only complete files, and has no call to
 * roll one. So after each retention step in which something was written, the leader proposes a file's worth of zeros,
 * which rolls the open file on every node. Runs on the node's thread.
 */
public final class LogPadding {
    /** Small, so that confirms hardly wait behind it. */
    private static final int PIECE_BYTES = 256 << 10;
    /** The last entries stay in the log, and must be in the next file. */
    private static final int PIECES = Raft.FILE_BYTES / PIECE_BYTES + 2;

    private final Raft raft;
    private final Retention retention;
    private CompletableFuture<Long> proposed = CompletableFuture.completedFuture(0L);
    private long stepEndMillis;
    private long paddedAddress;
    private int piecesLeft;

    public LogPadding(Raft raft, Retention retention) {
        this.raft = raft;
        this.retention = retention;
    }

    public void maintain(long nowMillis) {
        long endMillis = retention.endOfStep(nowMillis);
        if (stepEndMillis != 0 && endMillis != stepEndMillis && raft.mayPropose()) {
            long address = raft.applied().point().address();
            piecesLeft = address != paddedAddress ? PIECES : piecesLeft;
            paddedAddress = address;
        }
        stepEndMillis = endMillis;
        if (piecesLeft > 0 && proposed.isDone() && raft.mayPropose()) {
            proposed = raft.propose(Proposal.padding(PIECE_BYTES));
            piecesLeft--;
        }
    }
}
