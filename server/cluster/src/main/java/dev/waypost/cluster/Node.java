package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.ProcessLimits;
import dev.waypost.broker.ServerHandle;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.connection.NodeAmqpServer;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.folder.NodeIdentity;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.membership.ClusterJoiner;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.NodeNetwork;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.repair.FolderRecovery;
import dev.waypost.cluster.repair.PeerReplicas;
import dev.waypost.cluster.repair.RepairService;
import dev.waypost.cluster.replica.LeaderEvents;
import dev.waypost.cluster.rpc.RpcLinks;
import dev.waypost.cluster.startup.PromotionRehearsal;
import dev.waypost.cluster.startup.StartupSettings;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.store.Store;
import dev.waypost.store.disk.StoreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node of a cluster. Its thread joins the cluster and runs a {@link MemberLifecycle}, anew after each snapshot that
 * replaces the data folder. Its ports stay open throughout. A failure stops this node only, never the JVM.
 */
public final class Node implements ServerHandle {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final long TICK_MILLIS = 20;
    private static final long JOIN_RETRY_MILLIS = 250;

    /** Nodes that are started together should not log warnings about each other. */
    private static final long QUIET_START_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final CountDownLatch stopWanted = new CountDownLatch(1);
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final NodeNetwork network;
    private final NodeResources resources;
    private final NodeAmqpServer amqp;
    private final NodeHttp http;
    private final StartupSettings startupSettings;
    private final FolderRecovery recovery;
    private final BrokerSettings settings;
    private volatile @Nullable NodeIdentity identity;
    private volatile @Nullable MemberLifecycle lifecycle;

    /** Found by the broker on the class path. */
    public static final class Provider implements NodeProvider {
        @Override
        public ServerHandle start(BrokerSettings broker, ClusterSettings cluster) throws IOException {
            NodeFolder folder = new NodeFolder(broker.dataDirectory());
            NodeNetwork network = new NodeNetwork("waypost-" + cluster.node());
            try {
                Node node = new Node(broker, cluster, folder, network);
                Thread thread = new Thread(node::run, "waypost-" + cluster.node());
                thread.setDaemon(false);
                thread.start();
                return node;
            } catch (IOException | RuntimeException failed) {
                network.close();
                folder.close();
                throw failed;
            }
        }
    }

    private Node(BrokerSettings wanted, ClusterSettings cluster, NodeFolder folder, NodeNetwork network)
            throws IOException {
        ClientBudgets budgets = ProcessLimits.clientBudgets(wanted);
        PeerConnector connector = new PeerConnector(cluster, network, budgets.descriptors());
        this.network = network;
        PeerReplicas replicas = new PeerReplicas(connector, this::otherMembers);
        LeaderEvents leaders = new LeaderEvents();
        NodePeers peers = new NodePeers(cluster, connector, network.nextLoop(), leaders, folder.hasJournal());
        this.resources = new NodeResources(
                cluster, folder, connector, network.blockingPool(), budgets, leaders, replicas, peers);
        RepairService repairs = new RepairService(folder, this::openStore, network.blockingPool());
        this.recovery = new FolderRecovery(folder, replicas, repairs, resources.joiner());
        readIdentity();
        connector.serve(LinkPurpose.REPAIR, repairs::serve);
        RpcLinks rpc = new RpcLinks(cluster.node(), connector, this::leaderForClients, peers.monitor::reachability);
        this.startupSettings = new StartupSettings(wanted, rpc, resources.leaderEvents(), network.blockingPool());
        this.http = new NodeHttp(wanted, rpc);
        resources.leaderEvents().subscribe(http);
        try {
            this.amqp = new NodeAmqpServer(
                    cluster.node(), wanted, budgets, peers.alarms, connector, resources.leaderEvents(), this::members);
        } catch (IOException | RuntimeException failed) {
            http.close();
            throw failed;
        }
        try {
            this.settings = http.listen(wanted, amqp);
            peers.monitor.addListener(amqp);
            peers.monitor.start();
            // With all interfaces open to clients, the node's own name need not resolve yet.
            NodeAddress own = connector.addresses().require(cluster.node());
            InetAddress bound = amqp.address().getAddress();
            connector.listen(bound.isAnyLocalAddress() ? new InetSocketAddress(bound, own.port()) : own.resolve());
        } catch (IOException | RuntimeException failed) {
            amqp.close();
            http.close();
            throw failed;
        }
        var unused = amqp.layer().firstAttached().thenRun(() -> ready.complete(true));
        startupSettings.offer(amqp::admitClients, this::fail);
        PromotionRehearsal.runOnce(network.blockingPool());
    }

    @Override
    public InetSocketAddress amqpAddress() {
        return settings.amqpAddress();
    }

    @Override
    public @Nullable InetSocketAddress httpAddress() {
        return settings.http().address();
    }

    @Override
    public @Nullable InetSocketAddress metricsAddress() {
        return settings.http().metricsAddress();
    }

    @Override
    public boolean awaitReady() throws InterruptedException {
        return await(ready);
    }

    @Override
    public @Nullable Throwable awaitStop() throws InterruptedException {
        await(stopped);
        return failure.get();
    }

    @Override
    public void stop() {
        stopWanted.countDown();
        stopped.join();
    }

    private void run() {
        try {
            if (resources.folder().needsUpgrade()) {
                // A node that was upgraded alone by mistake can then go back.
                keepTrying("upgrade the data folder", resources.peers().monitor::requireSameProtocol);
            }
            while (stopWanted.getCount() > 0) {
                if (identity == null) {
                    keepTrying("join", resources.joiner()::attempt);
                } else if (recovery.isNeeded()) {
                    // Nothing measures this node meanwhile, and it stores no message: it counts as one that is down.
                    resources.peers().alarms.updateOwn(null);
                    keepTrying("repair the data folder", recovery::attempt);
                } else {
                    try {
                        serve(identity);
                    } catch (IOException | StoreException failed) {
                        recoverOrFail(failed);
                    }
                }
            }
        } catch (IOException | InterruptedException | RuntimeException | Error failed) {
            fail(failed);
        } finally {
            try {
                closeClients();
                amqp.close();
                http.close();
                network.close();
                resources.folder().close();
            } finally {
                ready.complete(false);
                stopped.complete(null);
            }
        }
    }

    /** Returns when an attempt has succeeded, or the node is to stop. */
    private void keepTrying(String goal, Attempt work) throws IOException, InterruptedException {
        long startedAtNanos = System.nanoTime();
        while (stopWanted.getCount() > 0) {
            Future<?> attempt = resources.blockingPool().submit(() -> {
                work.run();
                return null;
            });
            while (!attempt.isDone()) {
                if (stopWanted.await(TICK_MILLIS, MILLISECONDS)) {
                    return;
                }
            }
            try {
                attempt.get();
                readIdentity();
                return;
            } catch (ExecutionException unmet) {
                Throwable reason = requireNonNull(unmet.getCause());
                if (reason instanceof ClusterJoiner.PermanentFailure || !(reason instanceof IOException)) {
                    fail(reason);
                } else if (System.nanoTime() - startedAtNanos > QUIET_START_NANOS) {
                    resources.connector().warnings().warn("waiting to " + goal + ": " + reason.getMessage());
                }
                var unused = stopWanted.await(JOIN_RETRY_MILLIS, MILLISECONDS);
            }
        }
    }

    /** Returns when the node is to stop, when its data folder needs repair, or when a snapshot has replaced that. */
    private void serve(NodeIdentity member) throws IOException, InterruptedException {
        MemberLifecycle current = new MemberLifecycle(resources, settings, member, amqp, this::recoverOrFail);
        lifecycle = current;
        SnapshotMark snapshot = null;
        try {
            current.start();
            recovery.storeHasOpened();
            while (snapshot == null && !recovery.isNeeded() && stopWanted.getCount() > 0) {
                snapshot = current.maintain();
            }
        } finally {
            if (stopWanted.getCount() == 0) {
                closeClients();
            }
            try {
                current.stop();
            } finally {
                lifecycle = null;
                resources.leaderEvents().setLeader(null);
            }
        }
        if (snapshot != null && current.hasReached(snapshot)) {
            resources.folder().dropIncoming();
        } else if (snapshot != null) {
            resources.folder().replaceWithIncoming();
            readIdentity();
        }
    }

    private void readIdentity() throws IOException {
        NodeIdentity found = resources.folder().identity();
        if (found != null) {
            String node = resources.cluster().node();
            if (!found.node().equals(node)) {
                throw new IOException("the data folder %s belongs to node %s, not %s"
                        .formatted(resources.folder().data(), found.node(), node));
            }
            resources.connector().setCluster(found.cluster());
        }
        identity = found;
    }

    private @Nullable Store openStore() {
        MemberLifecycle current = lifecycle;
        return current == null ? null : current.store();
    }

    /** A node that is not a member yet knows only its configured peers. */
    private Set<String> otherMembers() {
        MemberLifecycle current = lifecycle;
        Set<String> members = current == null ? Set.of() : current.members();
        Set<String> others =
                new HashSet<>(members.isEmpty() ? resources.cluster().peers().keySet() : members);
        others.remove(resources.cluster().node());
        return others;
    }

    /** May be called again. */
    private void closeClients() {
        http.stopAccepting();
        amqp.closeClients(
                failure.get() instanceof NodeRemovedException
                        ? ReplyCode.CONNECTION_FORCED.because(NodeRemovedException.REASON)
                        : Broker.closeReason(failure.get()));
    }

    private Set<String> members() {
        MemberLifecycle current = lifecycle;
        return current == null ? Set.of() : current.members();
    }

    /** Null also while this node leads, but takes no clients. */
    private @Nullable String leaderForClients() {
        String leader = startupSettings.areInEffect() ? resources.leaderEvents().leader() : null;
        return resources.cluster().node().equals(leader)
                        && !resources.leaderEvents().isBacked()
                ? null
                : leader;
    }

    private void recoverOrFail(Throwable cause) {
        if (!recovery.accept(cause)) {
            fail(cause);
        }
    }

    private void fail(Throwable cause) {
        if (failure.compareAndSet(null, cause)) {
            // Now, since stopping can take long on a bad disk.
            LOG.error("stopping the node: {}", Broker.describe(cause));
            LOG.debug("the cause of the stop", cause);
            stopWanted.countDown();
        }
    }

    private static <T> T await(Future<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException neverFails) {
            throw new IllegalStateException(neverFails);
        }
    }

    private interface Attempt {
        void run() throws IOException;
    }
}
