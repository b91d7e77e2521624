package dev.waypost.cluster.replica;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.cluster.ClusterHost;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.NodeClients;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.segment.Replicas;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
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
public final class Replica {
    private final BrokerSettings settings;
    private final NodeFolder folder;
    private final Supplier<Membership> membership;
    private final NodeClients clients;
    private final ClientBudgets budgets;
    private final Replicas replicas;

    private @Nullable ReplicatedLog opened;
    private volatile @Nullable Current current;
    private CompletableFuture<Void> roomToFollow = completedFuture(null);
    private boolean closed;

    private record Current(Broker broker, ReplicatedLog log) {}

    public Replica(
            BrokerSettings settings,
            NodeFolder folder,
            Supplier<Membership> membership,
            NodeClients clients,
            ClientBudgets budgets,
            Replicas replicas) {
        this.settings = settings;
        this.folder = folder;
        this.membership = membership;
        this.clients = clients;
        this.budgets = budgets;
        this.replicas = replicas;
    }

    /** Null after a broker has been abandoned, until the next is open. */
    public @Nullable Broker broker() {
        Current now = current;
        return now == null ? null : now.broker();
    }

    public void open() throws IOException {
        // What an earlier broker of this process wrote cannot be torn, since there was no crash in between.
        long writtenAddress = Math.max(folder.mark().point().address(), opened == null ? 0 : opened.releasedAddress());
        Broker broker = Broker.startFollower(
                settings,
                new ClusterHost(folder.data(), this::openLog, writtenAddress, membership.get(), clients, budgets));
        try {
            folder.requireJournalUpToMark(broker.store());
        } catch (StoreException cut) {
            broker.abort();
            throw cut;
        }
        synchronized (this) {
            current = new Current(broker, requireNonNull(opened));
            roomToFollow = completedFuture(null);
            notifyAll();
        }
    }

    /** Stores and applies a committed batch, once the broker has room. Returns false if the node stopped first. */
    public synchronized boolean commit(ReplicatedBatch replicated) {
        Current now = current;
        try {
            for (; !closed && (now == null || !now.log().accepts(replicated)); now = current) {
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
        List<Batch> toApply = now.log().commit(replicated);
        if (!toApply.isEmpty()) {
            roomToFollow = now.broker().follow(toApply);
        }
        return true;
    }

    /**
     * Makes the broker lead, and gives it once it does. Returns null if a later epoch has opened, whose batches it may
     * already have applied.
     */
    synchronized @Nullable CompletableFuture<Broker> promote(LeaderEpoch epoch, LongSupplier latestEpoch) {
        if (latestEpoch.getAsLong() != epoch.number()) {
            return null;
        }
        Current now = requireNonNull(current);
        now.log().lead(epoch);
        return now.broker().promote().thenApply(promoted -> now.broker());
    }

    void abandon() {
        detachBroker().ifPresent(Broker::abort);
    }

    /** Refuses all further commits. */
    public synchronized void stopCommits() {
        closed = true;
        notifyAll();
    }

    /** Stops a following broker, with a last checkpoint. */
    public void stop() {
        detachBroker().ifPresent(Broker::stop);
    }

    private DurableLog openLog(SegmentWriter files) {
        opened = new ReplicatedLog(files, replicas);
        return opened;
    }

    private synchronized Optional<Broker> detachBroker() {
        Broker broker = broker();
        current = null;
        return Optional.ofNullable(broker);
    }
}
