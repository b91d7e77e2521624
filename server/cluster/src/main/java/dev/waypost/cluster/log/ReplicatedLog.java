package dev.waypost.cluster.log;

import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.BatchSource;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.segment.Replicas;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One broker's view of the replicated log. While the broker follows, this feeds it the committed units, at its own
 * pace: Raft never waits for a broker. Once it leads, its batches go to its {@link LeaderEpoch}.
 */
public final class ReplicatedLog implements DurableLog {
    /** A follower that is behind applies about this much at a time, and so can take checkpoints in between. */
    private static final int STEP_BYTES = 4 << 20;

    private final JournalLog log;
    private final Replicas replicas;
    private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();

    private volatile long releasedAddress;
    private volatile long appliedAddress;
    private volatile @Nullable LeaderEpoch ownEpoch;
    private @Nullable Follower follower;
    private boolean isApplying;

    public interface Follower {
        /** Applies whole units, on another thread. The future completes once there is room for more. */
        CompletableFuture<Void> follow(BatchSource batches);
    }

    /** The broker's store replays what is committed by now. */
    public ReplicatedLog(JournalLog log, Replicas replicas) {
        this.log = log;
        this.replicas = replicas;
        this.releasedAddress = log.committed().address();
        this.appliedAddress = releasedAddress;
    }

    /** Call it once the store has replayed. The log of the node's previous broker hears of no more commits. */
    public synchronized void feed(Follower recovered) {
        follower = recovered;
        log.listen(this::onCommitted);
        releasedAddress = log.committed().address();
        applyNext();
    }

    /** Call it before the broker stops, so that no batch arrives during its last checkpoint. */
    public synchronized void stopFeeding() {
        follower = null;
    }

    /**
     * From now on the broker leads. It can never follow again, since it applies facts that may not commit.
     *
     * @return completes once it has applied all of the earlier terms; null unless the last commit is in the epoch's
     */
    public synchronized @Nullable CompletableFuture<Void> lead(LeaderEpoch epoch) {
        JournalLog.Committed committed = log.committed();
        if (committed.term() != epoch.term()) {
            return null;
        }
        ownEpoch = epoch;
        releasedAddress = committed.address();
        applyNext();
        return caughtUp;
    }

    /** Call it once the broker has stopped. The outputs that are still in flight refer to all of its state. */
    public synchronized void close() {
        log.listen(term -> {});
        follower = null;
        ownEpoch = null;
    }

    /** Whether the broker follows, and has applied all that is committed but for at most so many bytes. */
    public boolean followsWithin(long lagBytes) {
        return ownEpoch == null && releasedAddress - appliedAddress <= lagBytes;
    }

    /** Whether a checkpoint that begins from now on will reach this committed address. */
    public boolean hasApplied(long address) {
        return appliedAddress >= address || caughtUp.isDone();
    }

    @Override
    public void append(List<Batch> batches) {
        LeaderEpoch epoch = ownEpoch;
        if (epoch == null) {
            // A follower seals only for a checkpoint, of facts that are committed already.
            batches.forEach(batch -> batch.whenDurable().run());
        } else {
            epoch.add(batches);
        }
    }

    @Override
    public long releasedAddress() {
        return releasedAddress;
    }

    @Override
    public long syncedAddress() {
        return releasedAddress;
    }

    @Override
    public Replicas replicas() {
        return replicas;
    }

    private void onCommitted(long term) {
        LeaderEpoch epoch;
        synchronized (this) {
            epoch = ownEpoch;
            if (epoch == null) {
                releasedAddress = log.committed().address();
                applyNext();
            }
        }
        if (epoch != null && epoch.term() == term) {
            releasedAddress = log.committed().address();
            epoch.onCommitted();
        }
    }

    private void applyNext() {
        if (isApplying || follower == null) {
            return;
        }
        if (appliedAddress < releasedAddress) {
            isApplying = true;
            var unused = follower.follow(action -> appliedAddress =
                            log.reader().readUnits(appliedAddress, releasedAddress, STEP_BYTES, action))
                    .thenRun(this::onApplied);
        } else if (ownEpoch != null) {
            caughtUp.complete(null);
        }
    }

    private synchronized void onApplied() {
        isApplying = false;
        applyNext();
    }
}
