package dev.waypost.cluster.replica;

import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.store.checkpoint.Retention;

/**
 * Keeps the Raft log short, on the node's thread, so that compaction may take its segments. Each purge drops the
 * entries up to the previous purge. Entries that a member lacks are kept up to a limit, beyond which the member has to
 * fetch a snapshot. The log holds bodies, so no entry is kept longer than history either.
 */
public final class RaftLogCompaction {
    /** A restart reads the whole log, and each purge costs two syncs. */
    private static final long INTERVAL_BYTES = 32 << 20;

    /** An entry takes about 50 bytes of heap. */
    private static final long MAX_KEPT_ENTRIES = 100_000;

    private static final int FACTOR_WHILE_SENDING = 8;

    private final Raft raft;
    private final JournalLog log;
    private final long keptBytes;
    private final Retention retention;
    private JournalLog.Committed purged;
    private long purgedAtMillis = System.currentTimeMillis();

    public RaftLogCompaction(Raft raft, JournalLog log, long keptBytes, Retention retention) {
        this.raft = raft;
        this.log = log;
        this.keptBytes = keptBytes;
        this.retention = retention;
        this.purged = log.committed();
    }

    /** While a snapshot is being sent, more is kept, since the receiver needs the log from that snapshot on. */
    public void maintain(boolean isSendingSnapshot, long nowMillis) {
        JournalLog.Committed committed = log.committed();
        long bytes = committed.address() - purged.address();
        long ageMillis = Math.abs(nowMillis - purgedAtMillis);
        int factor = isSendingSnapshot ? FACTOR_WHILE_SENDING : 1;
        boolean isFull = bytes >= factor * keptBytes || committed.index() - purged.index() >= factor * MAX_KEPT_ENTRIES;
        boolean isOld = ageMillis >= Math.max(retention.ageMillis(), retention.stepMillis()) / 2;
        boolean isStoredByAll =
                raft.isPurgeHarmless() && (bytes >= INTERVAL_BYTES || ageMillis >= retention.stepMillis() / 2);
        if (committed.index() == log.start().index()) {
            purgedAtMillis = nowMillis;
        } else if (isFull || (!isSendingSnapshot && (isOld || isStoredByAll))) {
            raft.purge();
            purged = committed;
            purgedAtMillis = nowMillis;
        }
    }
}
