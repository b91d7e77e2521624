package dev.waypost.broker.cluster;

import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.SegmentWriter;
import java.util.function.Function;

/**
 * What a cluster's node provides to the broker that it starts.
 *
 * @param folder the data folder, which the node keeps locked while one broker replaces another
 * @param log opens the replicated log, which takes the place of the local one
 * @param writtenAddress the journal's files are known to be complete up to it, although a node seldom fsyncs them
 * @param budgets the node's own sockets count against these too
 */
public record ClusterHost(
        FolderDisk folder,
        Function<SegmentWriter, DurableLog> log,
        long writtenAddress,
        Membership membership,
        NodeClients clients,
        ClientBudgets budgets) {}
