package dev.waypost.cluster.raft;

import org.jspecify.annotations.Nullable;

/** Decides, tick by tick, whether this node should give up leading. One thread uses it. */
final class LeaderHealth {
    /** A hung disk reaches it in 2 s, and one that takes a second for each sync in 3. */
    private static final int MAX_DISK_PENALTY = 40;

    private static final int MAX_STALL_TICKS = 100;

    private int diskPenalty;
    private int stallTicks;
    private long committedIndex;

    /**
     * What a leader sees at a tick.
     *
     * @param isBacked a majority has answered lately
     * @param isBehind a majority has stored entries without this node, whose own write of them is slow. So the cluster
     *     would do better under another leader, which it would not if all disks were slow
     * @param isWaiting its broker waits for a commit
     */
    record Sample(boolean isBacked, boolean isBehind, boolean isWaiting, long committedIndex) {}

    /** Returns the reason to resign, if there is one. */
    @Nullable
    String tick(Sample sample) {
        diskPenalty = Math.max(0, diskPenalty + (sample.isBehind() ? 2 : -1));
        stallTicks = sample.isWaiting() && sample.committedIndex() == committedIndex ? stallTicks + 1 : 0;
        committedIndex = sample.committedIndex();
        if (!sample.isBacked()) {
            return "no majority follows";
        }
        if (diskPenalty >= MAX_DISK_PENALTY) {
            return "its disk is far slower than the others'";
        }
        // A follower that it depends on may be waiting for a snapshot, which a broker cannot make while it leads so.
        return stallTicks >= MAX_STALL_TICKS ? "nothing has been committed for 10 s" : null;
    }

    void reset() {
        diskPenalty = 0;
        stallTicks = 0;
    }
}
