package dev.waypost.cluster.replica;

import dev.waypost.broker.Broker;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.store.checkpoint.Retention;
import java.util.ArrayDeque;
import java.util.function.Predicate;

/**
 * Keeps the Raft log short, on the node's thread: syncs the journal, saves a snapshot mark, and purges the log before
 * it. Entries that a member lacks are kept up to a limit, beyond which the member has to fetch a snapshot. The log
 * holds bodies, so no entry is kept longer than history either.
 */
public final class RaftLogCompaction {
    /** Small, since the journal's files are synced in one go, and a long sync holds up those of the log. */
    private static final long INTERVAL_BYTES = 8 << 20;

    /** What an entry takes in the log beside its batches, generously. */
    private static final long ENTRY_BYTES = 256;

    /** Ratis has about 280 bytes of heap for each entry of its log. */
    private static final long MAX_KEPT_ENTRIES = 100_000;

    private final Raft raft;
    private final NodeFolder folder;
    private final long keptBytes;
    private final Retention retention;
    private final ArrayDeque<Saved> kept = new ArrayDeque<>();
    private Saved latest;

    public RaftLogCompaction(Raft raft, NodeFolder folder, long keptBytes, Retention retention) {
        this.raft = raft;
        this.folder = folder;
        this.keptBytes = keptBytes;
        this.retention = retention;
        this.latest = new Saved(folder.mark(), System.currentTimeMillis());
        kept.add(latest);
    }

    /** While a snapshot is being sent, more is kept, since the receiver needs the log from that snapshot on. */
    public void maintain(Broker broker, boolean isSendingSnapshot, long nowMillis) {
        SnapshotMark mark = raft.applied();
        if (isDue(mark, nowMillis)) {
            broker.store().journal().syncFiles();
            folder.save(mark);
            raft.markIsSaved(mark);
            latest = new Saved(mark, nowMillis);
            kept.addLast(latest);
            long allHave = isSendingSnapshot ? -1 : raft.minCommitIndex();
            long limit = isSendingSnapshot ? 8 * keptBytes : keptBytes;
            purgeWhile(oldest ->
                    kept.size() > 1 && (oldest.mark().index() <= allHave || isTooFar(oldest.mark(), mark, limit)));
        }
        long keptMillis = Math.max(retention.ageMillis(), retention.stepMillis());
        purgeWhile(oldest -> !isSendingSnapshot && nowMillis - oldest.atMillis() >= keptMillis);
    }

    private boolean isDue(SnapshotMark mark, long nowMillis) {
        SnapshotMark saved = latest.mark();
        return bytesBetween(saved, mark) >= Math.min(INTERVAL_BYTES, keptBytes)
                || !mark.members().equals(saved.members())
                || (mark.index() > saved.index()
                        && Math.abs(nowMillis - latest.atMillis()) >= retention.stepMillis() / 2);
    }

    private void purgeWhile(Predicate<Saved> mayPurge) {
        Saved passed = null;
        while (!kept.isEmpty() && mayPurge.test(kept.getFirst())) {
            passed = kept.removeFirst();
        }
        if (passed != null) {
            raft.purgeBefore(passed.mark().index());
        }
    }

    private static boolean isTooFar(SnapshotMark from, SnapshotMark to, long limitBytes) {
        return bytesBetween(from, to) > limitBytes || to.index() - from.index() > MAX_KEPT_ENTRIES;
    }

    private record Saved(SnapshotMark mark, long atMillis) {}

    private static long bytesBetween(SnapshotMark from, SnapshotMark to) {
        return to.point().address() - from.point().address() + ENTRY_BYTES * (to.index() - from.index());
    }
}
