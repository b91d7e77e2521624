package dev.waypost.broker.cluster;

import dev.waypost.amqp.connection.Visitors;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.journal.Log;
import dev.waypost.store.journal.SegmentWriter;

/** What a node of a cluster gives the broker that it runs. */
public interface Replication {
    /** The node holds its lock, from one broker to the next. */
    FolderDisk folder();

    /** The log that takes the place of a local one. */
    Log logOver(SegmentWriter files);

    /** How far the journal is known to have been written whole, although it is seldom synced. */
    long writtenAddress();

    Membership membership();

    Visitors visitors();

    /** The node's own sockets count against them too. */
    ClientBudgets budgets();
}
