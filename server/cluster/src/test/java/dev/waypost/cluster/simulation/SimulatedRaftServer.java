package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.THE_LOG_KEEPS_WHAT_IT_ACKNOWLEDGED;

import dev.waypost.cluster.folder.RaftFiles;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.stream.LongStream;

/** Stands in for the Raft library on one node: copies the model's log into the real {@link JournalLog}. */
final class SimulatedRaftServer {
    final JournalLog log;

    private final ClusterRunContext context;
    private final RaftModel raft;
    private long announcedIndex;
    private long acknowledgedIndex;

    /** Recovers the log, which must reach as far as it had acknowledged. */
    SimulatedRaftServer(ClusterRunContext context, RaftModel raft, SimulatedDisk disk, long acknowledgedIndex) {
        this.context = context;
        this.raft = raft;
        this.log = new RaftFiles(disk).openLog(disk, context.settings, context.random, context.nowMillis);
        this.acknowledgedIndex = acknowledgedIndex;
        THE_LOG_KEEPS_WHAT_IT_ACKNOWLEDGED.check(
                log.lastIndex() >= acknowledgedIndex, "it ends at " + log.lastIndex(), acknowledgedIndex);
    }

    long acknowledgedIndex() {
        return acknowledgedIndex;
    }

    boolean hasWork() {
        return !matches(log.lastIndex()) || log.lastIndex() < raft.lastIndex() || announcedIndex < raft.commitIndex();
    }

    /** A commit may be announced before the log has been brought in line. */
    void step() {
        if (announcedIndex < raft.commitIndex() && context.oneIn(2)) {
            announce();
        } else if (!matches(log.lastIndex())) {
            truncate();
        } else if (log.lastIndex() < raft.lastIndex()) {
            long last = Math.min(raft.lastIndex(), log.lastIndex() + 1 + context.random.nextInt(4));
            log.append(LongStream.rangeClosed(log.lastIndex() + 1, last)
                    .mapToObj(raft::entry)
                    .toList());
            acknowledgedIndex = last;
        } else {
            announce();
        }
        if (log.committedMark().index() - log.start().index() >= context.keptEntries) {
            log.purgeBefore(log.committed().index() + 1 - context.random.nextInt(context.keptEntries / 2));
        }
    }

    private void announce() {
        announcedIndex = raft.commitIndex();
        log.commit(announcedIndex, raft.term());
    }

    private void truncate() {
        long kept = log.lastIndex();
        while (!matches(kept)) {
            kept--;
        }
        context.count("log truncated");
        acknowledgedIndex = Math.min(acknowledgedIndex, kept);
        log.truncateAfter(kept);
    }

    private boolean matches(long index) {
        return log.reader().describe(index).term() == raft.termAt(index);
    }
}
