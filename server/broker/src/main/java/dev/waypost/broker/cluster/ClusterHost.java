package dev.waypost.broker.cluster;

import dev.waypost.amqp.connection.ProxiedClientLookup;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.SegmentWriter;

/** What a cluster's node provides to the broker that it runs. */
public interface ClusterHost {
    /** The data folder. The node keeps it locked while one broker replaces another. */
    FolderDisk folder();

    /** The replicated log, which takes the place of the local one. */
    DurableLog logOver(SegmentWriter files);

    /** The journal address up to which the files are known to be complete, although a node seldom fsyncs them. */
    long writtenAddress();

    Membership membership();

    ProxiedClientLookup proxiedClients();

    /** The node's own sockets count against these budgets too. */
    ClientBudgets budgets();
}
