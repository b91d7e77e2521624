package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.membership.MembershipChanges;
import dev.waypost.cluster.raft.Raft;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** On a cluster's founder: adds one peer at a time, since a majority of newcomers might be unable to elect a leader. */
final class ClusterFounding {
    private final NodeResources resources;
    private final Raft raft;
    private final MembershipChanges membership;

    private CompletableFuture<?> adding = completedFuture(null);

    ClusterFounding(NodeResources resources, Raft raft, MembershipChanges membership) {
        this.resources = resources;
        this.raft = raft;
        this.membership = membership;
    }

    /** Returns true once all peers are members. */
    boolean maintain(boolean isLeading) {
        SortedMap<String, NodeAddress> missing =
                new TreeMap<>(resources.cluster().peers());
        missing.keySet().removeAll(raft.committedMark().members().keySet());
        if (!missing.isEmpty()
                && isLeading
                && adding.isDone()
                && !raft.members().containsKey(missing.firstKey())) {
            String next = missing.firstKey();
            adding = membership.add(next, requireNonNull(missing.get(next))).exceptionally(refusal -> {
                resources.connector().warnings().warn("waiting to found the cluster: " + refusal.getMessage());
                return null;
            });
        }
        return missing.isEmpty();
    }
}
