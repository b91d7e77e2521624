package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.Node;
import dev.waypost.cluster.log.JournalLog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node as the leader: in which term it leads, and when it stops. It leads at most once in a term, since the
 * entries of a broker that it has abandoned could still commit in that term. Thread-safe, but for {@link #tick}.
 */
final class LeaderRole {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderRole.class);
    private static final long BACKED_MILLIS = 1000;

    private final String self;
    private final Node node;
    private final JournalLog log;
    private final VoteStorage votes;
    private final RaftTransport transport;
    private final Runnable whenChanged;
    private final LeaderHealth health = new LeaderHealth();

    private volatile long startedTerm;
    private volatile long givenUpTerm;

    LeaderRole(
            String self, Node node, JournalLog log, VoteStorage votes, RaftTransport transport, Runnable whenChanged) {
        this.self = self;
        this.node = node;
        this.log = log;
        this.votes = votes;
        this.transport = transport;
        this.whenChanged = whenChanged;
    }

    boolean isElected() {
        return node.isLeader(false) && votes.getTerm() > givenUpTerm;
    }

    /** 0 unless this node leads, and has committed and stored the first entry of its term. */
    long term() {
        long term = startedTerm;
        boolean isCurrent = term > givenUpTerm && term == votes.getTerm();
        return isCurrent && term == log.committed().term() ? term : 0;
    }

    boolean isBacked() {
        return term() != 0
                && log.members()
                        .isMajority(name -> name.equals(self) || transport.silenceMillisOf(name) < BACKED_MILLIS);
    }

    /** The library also starts anew in the same term, after a hand-over that has timed out. */
    void onStarted(long term) {
        startedTerm = term;
        if (term <= givenUpTerm) {
            resign(term, "the hand-over has failed");
        }
        whenChanged.run();
    }

    void onStopped() {
        startedTerm = 0;
        whenChanged.run();
    }

    void transferTo(String name) {
        long term = votes.getTerm();
        if (node.transferLeadershipTo(PeerIds.of(name)).isOk()) {
            givenUpTerm = term;
            whenChanged.run();
        } else {
            resign(term, name + " cannot take over");
        }
    }

    void tick(boolean isDiskSlow) {
        if (!node.isLeader(false)) {
            health.reset();
            return;
        }
        long term = votes.getTerm();
        long committedIndex = node.getLastCommittedIndex();
        String reason = health.tick(new LeaderHealth.Sample(
                log.members().isMajority(this::answers),
                isDiskSlow && committedIndex > log.lastIndex(),
                startedTerm != 0 && node.getLastLogIndex() > committedIndex,
                committedIndex));
        if (reason != null) {
            resign(term, reason);
        }
    }

    /** Steps down without the disk, and tells the followers, which then need not wait for silence. */
    synchronized void resign(long term, String reason) {
        // Asked under the library's lock, so that a step-down that is under way counts.
        if (node.isLeader(true) && votes.getTerm() == term) {
            LOG.warn("resigning as the leader: {}", reason);
            givenUpTerm = term;
            RaftMessages.stepDown(node, term);
            transport.broadcast(RaftRpc.RESIGN, RaftMessages.timeoutNow(term), false, answer -> {});
            whenChanged.run();
        }
    }

    private boolean answers(String name) {
        return name.equals(self) || transport.progress(name).silentTicks() < RaftTiming.UNBACKED_TICKS;
    }
}
