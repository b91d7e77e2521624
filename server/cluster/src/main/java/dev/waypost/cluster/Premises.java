package dev.waypost.cluster;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.engine.budget.ClientBudgets;
import java.util.concurrent.ExecutorService;

/** The settings and resources that a node keeps for as long as it runs. */
record Premises(
        ClusterSettings cluster,
        NodeFolder folder,
        Raft.Wiring wiring,
        ExecutorService helpers,
        ClientBudgets budgets) {}
