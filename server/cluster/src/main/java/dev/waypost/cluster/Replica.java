package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.amqp.connection.Visitors;
import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.Replication;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.log.Epoch;
import dev.waypost.cluster.log.Parcel;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.Log;
import dev.waypost.store.journal.SegmentWriter;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds this node's broker, which follows until it is promoted. A broker that has led has applied facts that may never
 * commit. So it is abandoned, and a new broker recovers from the files, which hold only committed facts. Committed
 * batches wait in between.
 */
final class Replica implements Replication {
    private final BrokerSettings settings;
    private final NodeFolder folder;
    private final Supplier<Membership> membership;
    private final Visitors visitors;
    private final ClientBudgets budgets;

    private @Nullable ReplicatedLog opened;
    private volatile @Nullable Current current;
    private CompletableFuture<Void> roomToFollow = completedFuture(null);
    private boolean closed;

    private record Current(Broker broker, ReplicatedLog log) {}

    Replica(
            BrokerSettings settings,
            NodeFolder folder,
            Supplier<Membership> membership,
            Visitors visitors,
            ClientBudgets budgets) {
        this.settings = settings;
        this.folder = folder;
        this.membership = membership;
        this.visitors = visitors;
        this.budgets = budgets;
    }

    /** Null after a broker has been abandoned, until the next is open. */
    @Nullable
    Broker broker() {
        Current now = current;
        return now == null ? null : now.broker();
    }

    void open() throws IOException {
        Broker broker = Broker.standBy(settings, this);
        try {
            folder.requireJournalUpToMark(broker.store());
        } catch (StoreException cut) {
            broker.abandon();
            throw cut;
        }
        synchronized (this) {
            current = new Current(broker, requireNonNull(opened));
            roomToFollow = completedFuture(null);
            notifyAll();
        }
    }

    /** Stores and applies a committed batch, once the broker has room. Returns false if the node stopped first. */
    synchronized boolean commit(Parcel parcel) {
        Current now = current;
        try {
            for (; !closed && (now == null || !now.log().takes(parcel)); now = current) {
                wait();
            }
            if (closed || now == null) {
                return false;
            }
            roomToFollow.get();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException brokerHasStopped) {
            return false;
        }
        List<Batch> toApply = now.log().commit(parcel);
        if (!toApply.isEmpty()) {
            roomToFollow = now.broker().follow(toApply);
        }
        return true;
    }

    /** Makes the broker lead. Returns false if a later epoch has opened, whose batches it may already have applied. */
    synchronized boolean promote(Epoch epoch, LongSupplier latestEpoch) {
        if (latestEpoch.getAsLong() != epoch.number()) {
            return false;
        }
        Current now = requireNonNull(current);
        now.log().lead(epoch);
        now.broker().promote();
        return true;
    }

    void abandon() {
        Broker broker = take();
        if (broker != null) {
            broker.abandon();
        }
    }

    /** Refuses all further commits. */
    synchronized void seal() {
        closed = true;
        notifyAll();
    }

    /** Stops a following broker, with a last checkpoint. */
    void stop() {
        Broker broker = take();
        if (broker != null) {
            broker.stop();
        }
    }

    @Override
    public FolderDisk folder() {
        return folder.data();
    }

    @Override
    public Log logOver(SegmentWriter files) {
        opened = new ReplicatedLog(files);
        return opened;
    }

    /** What an earlier broker of this process wrote cannot be torn, since there was no crash in between. */
    @Override
    public long writtenAddress() {
        return Math.max(folder.mark().point().address(), opened == null ? 0 : opened.releasedAddress());
    }

    @Override
    public Membership membership() {
        return membership.get();
    }

    @Override
    public Visitors visitors() {
        return visitors;
    }

    @Override
    public ClientBudgets budgets() {
        return budgets;
    }

    private synchronized @Nullable Broker take() {
        Broker broker = broker();
        current = null;
        return broker;
    }
}
