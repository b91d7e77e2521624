package dev.waypost.cluster.raft;

import java.util.concurrent.TimeUnit;

/** What this node knows of one follower from its answers, while it leads. Thread-safe. */
final class FollowerProgress {
    static final long NEVER = Long.MAX_VALUE;

    private long term;
    private long matchIndex;
    private long askedAtNanos;
    private int silentTicks;
    private boolean isReady;

    /** The follower has accepted this node as the leader of a term, in its answer to a request of that time. */
    synchronized void onAnswer(long inTerm, long sentAtNanos, long storedIndex, boolean couldLead) {
        boolean isNewTerm = inTerm != term;
        askedAtNanos = isNewTerm || sentAtNanos - askedAtNanos > 0 ? sentAtNanos : askedAtNanos;
        // A follower that has been emptied refuses the request.
        matchIndex = isNewTerm || storedIndex == 0 ? storedIndex : Math.max(matchIndex, storedIndex);
        term = inTerm;
        silentTicks = 0;
        isReady = couldLead;
    }

    synchronized void tick(boolean leads) {
        silentTicks = leads ? silentTicks + 1 : 0;
    }

    synchronized int silentTicks() {
        return silentTicks;
    }

    synchronized long silenceMillis(long inTerm) {
        return inTerm == term ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - askedAtNanos) : NEVER;
    }

    synchronized long matchIndex(long inTerm) {
        return inTerm == term ? matchIndex : 0;
    }

    /** Whether its broker could be promoted at once. */
    synchronized boolean isReady(long inTerm) {
        return inTerm == term && isReady;
    }
}
