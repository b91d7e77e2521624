package dev.waypost.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.cluster.ClusterHost;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.NodeClients;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.folder.NodeIdentity;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.membership.MembershipChanges;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.replica.Leadership;
import dev.waypost.cluster.replica.RaftLogCompaction;
import dev.waypost.cluster.replica.Replica;
import dev.waypost.cluster.replica.SnapshotTransfers;
import dev.waypost.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A running member: its Raft server, its broker and their upkeep. It lasts from opening the data folder until the node
 * stops, or has fetched a snapshot to replace the folder. The node's thread owns it; the methods that answer peers are
 * thread-safe.
 */
final class MemberLifecycle implements Raft.Listener, Leadership.Host {
    private static final long TICK_MILLIS = 100;
    private static final Duration SUCCESSOR_TIMEOUT = Duration.ofSeconds(10);

    private final NodeResources resources;
    private final Consumer<Throwable> whenFailed;
    private final Semaphore changes = new Semaphore(0);
    private final JournalLog log;
    private final Replica replica;
    private final Raft raft;
    private final Leadership leadership;
    private final RaftLogCompaction logCompaction;
    private final SnapshotTransfers transfers;
    private final MembershipChanges membership;
    private final ClusterFounding founding;
    private final SnapshotFetcher snapshots;
    private volatile NodeIdentity identity;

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
        log = folder.openLog(settings.store());
        try {
            raft = new Raft(identity.node(), log, folder.raftFiles(), connector, pool, this);
            replica = new Replica(
                    log,
                    resources.replicas().replicas(),
                    view -> Broker.startFollower(
                            settings,
                            new ClusterHost(
                                    folder.data(),
                                    log.files(),
                                    view,
                                    membership(),
                                    clients,
                                    resources.budgets(),
                                    resources.peers().alarms,
                                    resources.cluster().maxFeatureLevel())),
                    pool,
                    this);
            transfers = new SnapshotTransfers(raft, replica, resources.replicas(), this::isMemberOrInvited, pool);
            leadership = new Leadership(raft, replica, resources.leaderEvents(), this);
            logCompaction = new RaftLogCompaction(
                    raft,
                    log,
                    resources.cluster().keptLogBytes(),
                    settings.store().retention());
            membership = new MembershipChanges(
                    identity.node(),
                    raft,
                    connector,
                    resources.peers().monitor,
                    pool,
                    transfers::isSendingTo,
                    leadership::handOver);
            founding = new ClusterFounding(resources, raft, membership);
            snapshots = new SnapshotFetcher(resources, raft);
        } catch (RuntimeException failed) {
            log.close();
            throw failed;
        }
    }

    /** The broker recovers first, so that a node whose folder is damaged casts no vote. */
    void start() throws IOException {
        replica.open();
        raft.start();
        resources.connector().serve(LinkPurpose.RAFT, raft::serve);
        resources.connector().serve(LinkPurpose.COPY, transfers::serve);
    }

    /**
     * Waits for a change or a tick, and does the work that is due. Returns the mark of a snapshot that has arrived, for
     * which this lifecycle has to end.
     */
    @Nullable
    SnapshotMark maintain() throws IOException, InterruptedException {
        awaitChange();
        Optional.ofNullable(replica.broker()).map(Broker::failure).ifPresent(whenFailed);
        if (raft.isRemoved()) {
            throw new NodeRemovedException();
        }
        leadership.maintain();
        resources.leaderEvents().setLeader(raft.leader());
        logCompaction.maintain(transfers.isSending(), System.currentTimeMillis());
        if (identity.isFounding() && founding.maintain(leadership.isLeading())) {
            identity = new NodeIdentity(identity.cluster(), identity.node(), false);
            resources.folder().save(identity);
            onChange();
        }
        updatePeers();
        return snapshots.maintain(identity);
    }

    /** Whether the log has reached a snapshot's mark by itself. It may then have acknowledged later entries. */
    boolean hasReached(SnapshotMark mark) {
        return log.reaches(mark.term(), mark.index());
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

    /** A leader hands over first, so that the others need not notice that it has gone. */
    void stop() throws InterruptedException {
        snapshots.cancel();
        replica.prepareToStop();
        try (log) {
            try (raft) {
                stopLeading();
            } finally {
                replica.stop();
            }
        }
    }

    @Override
    public boolean isReady() {
        return replica.isReady();
    }

    @Override
    public void onChange() {
        changes.release();
    }

    /** A founder takes none while a confirm would rest on its own disk alone. */
    @Override
    public boolean takesClients() {
        return !identity.isFounding();
    }

    @Override
    public @Nullable String bestSuccessor() {
        return membership.bestSuccessor();
    }

    @Override
    public void onSteppedDown() {
        transfers.cancelAll();
    }

    @Override
    public void fail(Throwable cause) {
        whenFailed.accept(cause);
    }

    private Membership membership() {
        return membership;
    }

    private void updatePeers() {
        NodePeers peers = resources.peers();
        peers.setMembers(
                members(), identity.isFounding() ? resources.cluster().peers().keySet() : membership.invited());
        Optional.ofNullable(replica.broker())
                .ifPresent(broker -> peers.setFeatureLevel(broker.context().featureLevel()));
    }

    private boolean isMemberOrInvited(String name) {
        return membership.isMemberOrInvited(name)
                || (identity.isFounding() && resources.cluster().peers().containsKey(name));
    }

    private void awaitChange() throws InterruptedException {
        if (changes.tryAcquire(TICK_MILLIS, MILLISECONDS)) {
            changes.drainPermits();
        }
    }

    private void stopLeading() throws InterruptedException {
        try {
            handOverIfLeading();
        } finally {
            leadership.stepDown();
        }
    }

    /** The other nodes' clients are served meanwhile. If no follower gets ready in time, it is the best there is. */
    private @Nullable String awaitReadySuccessor() throws InterruptedException {
        long deadlineNanos = System.nanoTime() + SUCCESSOR_TIMEOUT.toNanos();
        while (leadership.isLeading()) {
            String best = bestSuccessor();
            if (best == null || raft.isReady(best) || System.nanoTime() - deadlineNanos >= 0) {
                return best;
            }
            awaitChange();
            leadership.maintain();
        }
        return null;
    }

    private void handOverIfLeading() throws InterruptedException {
        String successor = awaitReadySuccessor();
        if (successor != null) {
            leadership.handOver(successor);
            long deadlineNanos = System.nanoTime() + PeerConnector.TIMEOUT.toNanos();
            while ((raft.isLeader() || raft.leader() == null) && System.nanoTime() - deadlineNanos < 0) {
                awaitChange();
                leadership.maintain();
            }
        }
    }
}
