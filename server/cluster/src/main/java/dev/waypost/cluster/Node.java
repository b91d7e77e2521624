package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.ProcessLimits;
import dev.waypost.broker.Running;
import dev.waypost.broker.cluster.Address;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.folder.Identity;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.forward.Forecourt;
import dev.waypost.cluster.forward.Port;
import dev.waypost.cluster.forward.Usher;
import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.wire.AddressBook;
import dev.waypost.cluster.wire.Call;
import dev.waypost.cluster.wire.Complaints;
import dev.waypost.cluster.wire.Network;
import dev.waypost.cluster.wire.Purpose;
import dev.waypost.cluster.wire.Switchboard;
import dev.waypost.engine.budget.ClientBudgets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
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
 * One node of a cluster. Its thread joins the cluster, and then runs a {@link Tenure}, and a new one after each
 * snapshot that replaces the data folder. Its ports stay open throughout. A failure stops this node only, never the
 * JVM.
 */
public final class Node implements Running {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final long TICK_MILLIS = 20;
    private static final long JOIN_RETRY_MILLIS = 250;

    /** Nodes that are started together should not log warnings about each other. */
    private static final long QUIET_START_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final CountDownLatch stopWanted = new CountDownLatch(1);
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final Usher usher;
    private final Network network;
    private final Premises premises;
    private final Forecourt forecourt;
    private final BrokerSettings settings;
    private final boolean broughtData;
    private volatile @Nullable Identity identity;
    private volatile @Nullable Tenure tenure;

    /** Found by the broker on the class path. */
    public static final class Provider implements NodeProvider {
        @Override
        public Running start(BrokerSettings broker, ClusterSettings cluster) throws IOException {
            NodeFolder folder = new NodeFolder(broker.dataDirectory());
            Network network = new Network("waypost-" + cluster.node());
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

    private Node(BrokerSettings wanted, ClusterSettings cluster, NodeFolder folder, Network network)
            throws IOException {
        Complaints complaints = new Complaints();
        ClientBudgets budgets = ProcessLimits.clientBudgets(wanted);
        Switchboard switchboard = new Switchboard(cluster, network, complaints, budgets.descriptors());
        AddressBook addresses = new AddressBook(cluster.peers());
        this.usher = new Usher(this::privatePort, budgets);
        this.network = network;
        this.premises = new Premises(
                cluster, folder, new Raft.Wiring(switchboard, addresses, complaints), network.helpers(), budgets);
        this.broughtData = folder.hasJournal();
        PeerProbe probe = new PeerProbe(premises.wiring(), network.nextLoop());
        this.forecourt = new Forecourt(
                cluster.node(),
                wanted.amqp().loginTimeout(),
                budgets,
                network,
                switchboard,
                addresses,
                usher,
                probe::reachability);
        this.settings = openPorts(wanted, forecourt);
        readIdentity();
        switchboard.serve(Purpose.STATUS, this::tellStatus);
        switchboard.serve(Purpose.CLIENT, usher::admit);
        // With all interfaces open to clients, the node's own name need not resolve yet.
        Address own = addresses.require(cluster.node());
        InetAddress bound = settings.amqpAddress().getAddress();
        switchboard.listen(bound.isAnyLocalAddress() ? new InetSocketAddress(bound, own.port()) : own.resolve());
        probe.start(this::nodesToProbe);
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
            join();
            while (stopWanted.getCount() > 0) {
                serve(requireNonNull(identity));
            }
        } catch (IOException | InterruptedException | RuntimeException | Error failed) {
            fail(failed);
        } finally {
            try {
                network.close();
                premises.folder().close();
            } finally {
                ready.complete(false);
                stopped.complete(null);
            }
        }
    }

    private void join() throws IOException, InterruptedException {
        long startedAtNanos = System.nanoTime();
        Joining joining = new Joining(premises);
        while (identity == null && stopWanted.getCount() > 0) {
            Future<?> attempt = premises.helpers().submit(() -> {
                joining.attempt();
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
            } catch (ExecutionException unmet) {
                Throwable reason = requireNonNull(unmet.getCause());
                if (reason instanceof Joining.Impossible || !(reason instanceof IOException)) {
                    fail(reason);
                } else if (System.nanoTime() - startedAtNanos > QUIET_START_NANOS) {
                    premises.wiring().complaints().warn("waiting to join: " + reason.getMessage());
                }
                var unused = stopWanted.await(JOIN_RETRY_MILLIS, MILLISECONDS);
            }
        }
    }

    /** Returns when the node is to stop, or when a snapshot has replaced its data folder. */
    private void serve(Identity member) throws IOException, InterruptedException {
        Tenure current = new Tenure(premises, settings, member, usher.visitors(), this::fail);
        tenure = current;
        Mark copy = null;
        Future<?> trial = completedFuture(null);
        try {
            while (copy == null && !stopWanted.await(TICK_MILLIS, MILLISECONDS)) {
                copy = current.tend();
                forecourt.forwardTo(current.leader());
                if (!ready.isDone() && trial.isDone()) {
                    trial = forecourt.reachLeader().thenRun(() -> ready.complete(true));
                }
            }
        } finally {
            if (copy == null) {
                forecourt.stopAccepting();
            }
            current.end();
            tenure = null;
            forecourt.forwardTo(null);
        }
        if (copy != null) {
            premises.folder().replaceWithIncomingUnlessPast(copy);
            readIdentity();
        }
    }

    private void readIdentity() throws IOException {
        Identity found = premises.folder().identity();
        if (found != null) {
            if (!found.node().equals(premises.cluster().node())) {
                throw new IOException("the data folder %s belongs to node %s, not %s"
                        .formatted(
                                premises.folder().data(),
                                found.node(),
                                premises.cluster().node()));
            }
            premises.wiring().switchboard().belongTo(found.cluster());
        }
        identity = found;
    }

    private void tellStatus(Call call) {
        Identity member = identity;
        Tenure current = tenure;
        String leader = current == null ? null : current.leader();
        Address address = leader == null ? null : premises.wiring().addresses().find(leader);
        call.answer(new Status(
                        member == null ? "" : member.cluster().toString(),
                        broughtData,
                        List.copyOf(premises.cluster().peers().keySet()),
                        leader == null || address == null ? "" : leader,
                        String.valueOf(address))
                .write());
        call.link().close();
    }

    /** None while there is a leader. A node that is not a member yet knows only its configured peers. */
    private Set<String> nodesToProbe() {
        Tenure current = tenure;
        if (current != null && current.leader() != null) {
            return Set.of();
        }
        Set<String> members = current == null ? Set.of() : current.members();
        Set<String> others =
                new HashSet<>(members.isEmpty() ? premises.cluster().peers().keySet() : members);
        others.remove(premises.cluster().node());
        return others;
    }

    private @Nullable InetSocketAddress privatePort(Port port) {
        Tenure current = tenure;
        return current == null ? null : current.privatePort(port);
    }

    private void fail(Throwable cause) {
        if (failure.compareAndSet(null, cause)) {
            LOG.debug("stopping the node", cause);
            stopWanted.countDown();
        }
    }

    /** Returns the settings with the ports that were picked. */
    private static BrokerSettings openPorts(BrokerSettings wanted, Forecourt forecourt) throws IOException {
        HttpSettings http = wanted.http();
        return wanted.at(
                forecourt.listen(Port.AMQP, wanted.amqpAddress(), wanted.tls()),
                http.address() == null ? null : forecourt.listen(Port.HTTP, http.address(), http.tls()),
                http.metricsAddress() == null ? null : forecourt.listen(Port.METRICS, http.metricsAddress(), null));
    }

    private static <T> T await(Future<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException neverFails) {
            throw new IllegalStateException(neverFails);
        }
    }
}
