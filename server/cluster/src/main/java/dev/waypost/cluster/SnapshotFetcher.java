package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;

import dev.waypost.cluster.folder.NodeIdentity;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.raft.Raft;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Fetches a snapshot in the background whenever the leader's log cannot bring this member up to date. */
final class SnapshotFetcher {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final NodeResources resources;
    private final Raft raft;

    private @Nullable Future<SnapshotMark> snapshot;
    private boolean mayHavePartialSnapshot = true;
    private long nextFetchAtNanos = System.nanoTime();

    SnapshotFetcher(NodeResources resources, Raft raft) {
        this.resources = resources;
        this.raft = raft;
    }

    void cancel() {
        Optional.ofNullable(snapshot).ifPresent(fetching -> fetching.cancel(true));
    }

    /** Returns the mark of a snapshot that has arrived. */
    @Nullable
    SnapshotMark maintain(NodeIdentity identity) throws IOException, InterruptedException {
        Future<SnapshotMark> fetching = snapshot;
        if (fetching == null) {
            String leader = raft.leaderRequiringSnapshot();
            if (leader != null && System.nanoTime() - nextFetchAtNanos >= 0) {
                snapshot =
                        resources.blockingPool().submit(() -> resources.joiner().fetchSnapshotFrom(leader, identity));
                mayHavePartialSnapshot = true;
            } else if (mayHavePartialSnapshot && raft.leader() != null) {
                resources.folder().dropIncoming();
                mayHavePartialSnapshot = false;
            }
        } else if (fetching.isDone()) {
            snapshot = null;
            nextFetchAtNanos = System.nanoTime() + RETRY_NANOS;
            try {
                return fetching.get();
            } catch (ExecutionException failed) {
                String reason = requireNonNull(failed.getCause()).getMessage();
                resources.connector().warnings().warn("cannot catch up yet: " + reason);
            }
        }
        return null;
    }
}
