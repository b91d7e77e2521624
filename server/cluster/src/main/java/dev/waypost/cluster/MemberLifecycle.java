package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.broker.cluster.NodeClients;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.folder.NodeIdentity;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.membership.MembershipChanges;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.replica.Leadership;
import dev.waypost.cluster.replica.LogPadding;
import dev.waypost.cluster.replica.RaftLogCompaction;
import dev.waypost.cluster.replica.Replica;
import dev.waypost.cluster.replica.SnapshotTransfers;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.Retention;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running member: its Raft server, its broker and their upkeep. It lasts from opening the data folder until the node
 * stops, or has fetched a snapshot to replace the folder. The node's thread owns it; the methods that answer peers are
 * thread-safe.
 */
final class MemberLifecycle implements Raft.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(MemberLifecycle.class);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Time for the reply to a transfer request to be sent before its connection is closed. */
    private static final long HAND_OVER_DELAY_MILLIS = 100;

    private final NodeResources resources;
    private final Consumer<Throwable> whenFailed;
    private final Replica replica;
    private final Raft raft;
    private final Leadership leadership;
    private final RaftLogCompaction logCompaction;
    private final LogPadding padding;
    private final SnapshotTransfers transfers;
    private final MembershipChanges membership;
    private volatile NodeIdentity identity;
    private volatile @Nullable String successor;
    private CompletableFuture<?> founding = completedFuture(null);
    private @Nullable Future<SnapshotMark> snapshot;
    private boolean mayHavePartialSnapshot = true;
    private long nextFetchAtNanos = System.nanoTime();

    MemberLifecycle(
            NodeResources resources,
            BrokerSettings settings,
            NodeIdentity identity,
            NodeClients clients,
            Consumer<Throwable> whenFailed)
            throws IOException {
        this.resources = resources;
        this.identity = identity;
        this.whenFailed = whenFailed;
        NodeFolder folder = resources.folder();
        PeerConnector connector = resources.connector();
        ExecutorService pool = resources.blockingPool();
        replica = new Replica(
                settings,
                folder,
                this::membership,
                clients,
                resources.budgets(),
                resources.replicas().replicas());
        raft = new Raft(identity.node(), folder.raft(identity), folder.mark(), folder.identityFile(), connector, this);
        transfers = new SnapshotTransfers(raft, replica, resources.replicas(), this::isMemberOrInvited, pool);
        // A founder takes no clients while a confirm would rest on its own disk alone.
        leadership = new Leadership(
                raft, replica, resources.leaderEvents(), () -> !this.identity.isFounding(), pool, transfers::cancelAll);
        Retention retention = settings.store().retention();
        logCompaction = new RaftLogCompaction(raft, folder, resources.cluster().keptLogBytes(), retention);
        padding = new LogPadding(raft, retention);
        membership = new MembershipChanges(
                identity.node(), raft, connector, pool, transfers::isSendingTo, this::handOverSoon);
        connector.serve(LinkPurpose.RAFT, call -> pool.execute(() -> raft.serve(call)));
        connector.serve(LinkPurpose.COPY, transfers::serve);
    }

    /** Does the periodic work. Returns the mark of a snapshot that has arrived, for which this lifecycle has to end. */
    @Nullable
    SnapshotMark maintain() throws IOException, InterruptedException {
        if (replica.broker() == null) {
            replica.open();
        }
        Broker broker = requireNonNull(replica.broker());
        Optional.ofNullable(broker.failure()).ifPresent(whenFailed);
        if (!raft.isRunning()) {
            throw new IOException("this node has been removed from the cluster, unless its log gives another reason");
        }
        long nowMillis = System.currentTimeMillis();
        logCompaction.maintain(broker, transfers.isSending(), nowMillis);
        padding.maintain(nowMillis);
        String target = successor;
        successor = null;
        if (target != null && leadership.isLeading()) {
            var unused = leadership.transferTo(target);
        } else {
            leadership.maintain();
        }
        if (identity.isFounding()) {
            addFoundingPeers();
        }
        return catchUp();
    }

    @Nullable
    String leader() {
        return raft.leader();
    }

    /** Null while one broker replaces another. */
    @Nullable
    Store store() {
        Broker broker = replica.broker();
        return broker == null ? null : broker.store();
    }

    Set<String> members() {
        return raft.members().keySet();
    }

    /** A leader hands over first, so that the others need no election timeout. */
    void stop() throws IOException {
        Optional.ofNullable(snapshot).ifPresent(fetching -> fetching.cancel(true));
        String target = leadership.isLeading() ? membership.bestSuccessor() : null;
        if (target != null) {
            try {
                PeerLink.await(leadership.transferTo(target), PeerConnector.TIMEOUT);
            } catch (IOException failure) {
                LOG.warn("could not hand over: {}", failure.getMessage());
            }
        }
        leadership.stepDown();
        replica.stopCommits();
        try {
            raft.close();
        } finally {
            replica.stop();
        }
    }

    @Override
    public boolean commit(ReplicatedBatch replicated) {
        return replica.commit(replicated);
    }

    @Override
    public void fail(Throwable cause) {
        whenFailed.accept(cause);
    }

    private Membership membership() {
        return membership;
    }

    private boolean isMemberOrInvited(String name) {
        return membership.isMemberOrInvited(name)
                || (identity.isFounding() && resources.cluster().peers().containsKey(name));
    }

    private void handOverSoon(String name) {
        CompletableFuture.delayedExecutor(HAND_OVER_DELAY_MILLIS, MILLISECONDS, Runnable::run)
                .execute(() -> successor = name);
    }

    /** Adds one peer at a time: a majority of newcomers could leave the cluster unable to elect a leader. */
    private void addFoundingPeers() {
        SortedMap<String, NodeAddress> missing =
                new TreeMap<>(resources.cluster().peers());
        missing.keySet().removeAll(raft.applied().members().keySet());
        if (missing.isEmpty()) {
            identity = new NodeIdentity(identity.cluster(), identity.node(), false);
            resources.folder().save(identity);
        } else if (leadership.isLeading()
                && founding.isDone()
                && !raft.members().containsKey(missing.firstKey())) {
            String next = missing.firstKey();
            founding = membership.add(next, requireNonNull(missing.get(next))).exceptionally(refusal -> {
                resources.connector().warnings().warn("waiting to found the cluster: " + refusal.getMessage());
                return null;
            });
        }
    }

    private @Nullable SnapshotMark catchUp() throws IOException, InterruptedException {
        Future<SnapshotMark> fetching = snapshot;
        if (fetching == null) {
            String leader = raft.leaderRequiringSnapshot();
            if (leader != null && System.nanoTime() - nextFetchAtNanos >= 0) {
                snapshot =
                        resources.blockingPool().submit(() -> resources.joiner().fetchSnapshotFrom(leader, identity));
                mayHavePartialSnapshot = true;
            } else if (mayHavePartialSnapshot && raft.leader() != null) {
                resources.folder().dropIncoming();
                mayHavePartialSnapshot = false;
            }
        } else if (fetching.isDone()) {
            snapshot = null;
            nextFetchAtNanos = System.nanoTime() + RETRY_NANOS;
            try {
                return fetching.get();
            } catch (ExecutionException failed) {
                String reason = requireNonNull(failed.getCause()).getMessage();
                resources.connector().warnings().warn("cannot catch up yet: " + reason);
            }
        }
        return null;
    }
}
