package dev.waypost.cluster;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.engine.api.budget.ClientBudgets;
import java.util.concurrent.ExecutorService;

/** The settings and resources that a node keeps for as long as it runs. */
public record NodeResources(
        ClusterSettings cluster,
        NodeFolder folder,
        Raft.PeerNetwork peerNetwork,
        ExecutorService blockingPool,
        ClientBudgets budgets) {}
