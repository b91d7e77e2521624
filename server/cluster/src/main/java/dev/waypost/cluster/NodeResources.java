package dev.waypost.cluster;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.membership.ClusterJoiner;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.repair.PeerReplicas;
import dev.waypost.cluster.replica.LeaderEvents;
import dev.waypost.engine.api.budget.ClientBudgets;
import java.util.concurrent.ExecutorService;

/** The settings and resources that a node keeps for as long as it runs. */
record NodeResources(
        ClusterSettings cluster,
        NodeFolder folder,
        PeerConnector connector,
        ExecutorService blockingPool,
        ClientBudgets budgets,
        LeaderEvents leaderEvents,
        PeerReplicas replicas,
        NodePeers peers) {
    ClusterJoiner joiner() {
        return new ClusterJoiner(cluster, folder, connector, peers.monitor);
    }
}
