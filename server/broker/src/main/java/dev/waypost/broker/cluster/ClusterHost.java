package dev.waypost.broker.cluster;

import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.journal.DurableLog;

/**
 * What a cluster's node provides to the broker that it starts.
 *
 * @param folder the data folder, which the node keeps locked while one broker replaces another
 * @param files the journal in that folder, which the node keeps open too
 * @param log the replicated log, which writes those files in the place of a local one
 * @param budgets the node's own sockets count against these too
 */
public record ClusterHost(
        FolderDisk folder,
        JournalFiles files,
        DurableLog log,
        Membership membership,
        NodeClients clients,
        ClientBudgets budgets,
        ResourceAlarms alarms,
        int maxFeatureLevel) {}
