package dev.waypost.cluster.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.amqp.AmqpServer;
import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.Listeners;
import dev.waypost.broker.LocalClients;
import dev.waypost.broker.Version;
import dev.waypost.broker.cluster.NodeClients;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.cluster.membership.NodeStatus;
import dev.waypost.cluster.membership.PeerListener;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.replica.LeaderEvents;
import dev.waypost.cluster.replica.LeaderListener;
import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.refusal.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serves a node's AMQP clients for as long as the node runs. It gives the {@link ConnectionLayer} and the {@link
 * LayerServer} their sockets, their threads and their clock.
 */
public final class NodeAmqpServer implements NodeClients, LeaderListener, PeerListener, AutoCloseable {
    /** How long to wait for the other nodes, or for the leader, before going on without them. */
    private static final long PATIENCE_MILLIS = 1000;

    private final AmqpServer server;
    private final ConnectionLayer layer;
    private final LayerServer layerServer;
    private final Supplier<Set<String>> members;
    private final ScheduledExecutorService timer;
    private final ExecutorService logins;
    private final ExecutorService localCallbacks;
    private final LocalClients localClients;
    private final LeaderEvents leaders;
    private boolean admitsClients;

    /** Listens at once. A client waits for a leader, and is refused if there is none in time. */
    public NodeAmqpServer(
            String node,
            BrokerSettings settings,
            ClientBudgets budgets,
            ResourceAlarms alarms,
            PeerConnector connector,
            LeaderEvents leaders,
            Supplier<Set<String>> members)
            throws IOException {
        String threadName = "waypost-" + node;
        this.server = Listeners.listenForAmqp(settings, threadName + "-clients");
        this.members = members;
        this.leaders = leaders;
        this.timer = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, threadName + "-lease"));
        this.logins = Executors.newSingleThreadExecutor(task -> new Thread(task, threadName + "-logins"));
        this.localCallbacks = new ThreadPoolExecutor(
                1,
                1,
                0,
                MILLISECONDS,
                new LinkedBlockingQueue<>(),
                task -> new Thread(task, threadName + "-callbacks"),
                new ThreadPoolExecutor.DiscardPolicy());
        this.layerServer = new LayerServer(NodeAmqpServer::steadyMillis, leaders::isElectedAndBacked);
        VerifiedPasswords passwords = new VerifiedPasswords();
        this.layer = new ConnectionLayer(
                (leader, receiver) -> leader.equals(node)
                        ? new DirectLink(node, layerServer, receiver)
                        : RemoteLeaderLink.open(connector, leader, receiver, passwords, timer),
                NodeAmqpServer::steadyMillis);
        connector.serve(LinkPurpose.CONNECTIONS, call -> RemoteNodeLink.accept(call, layerServer));
        leaders.subscribe(this);
        LoginVerifier verifier = new LoginVerifier(logins, NodeAmqpServer::steadyMillis);
        AmqpBackend backend = new AmqpBackend(layer::submit, layer, verifier, budgets, Version.CURRENT);
        this.localClients = new LocalClients(backend, settings.amqp(), alarms, localCallbacks);
        alarms.whenBlockedChanges(server::setBlocked);
        server.serve(backend);
        StalledClients stalled = new StalledClients(budgets.memory(), layer, leaders::isBacked);
        var unused = timer.scheduleWithFixedDelay(
                () -> {
                    layer.tick();
                    layerServer.tick();
                    stalled.tick();
                },
                0,
                ConnectionLayer.TICK_MILLIS,
                MILLISECONDS);
    }

    public InetSocketAddress address() {
        return server.address();
    }

    /** For the HTTP gateway, whose connections are on the same layer. */
    public LocalClients localClients() {
        return localClients;
    }

    /** Until this is called, clients wait as they do for a leader. */
    public synchronized void admitClients() {
        admitsClients = true;
        followLeader();
    }

    public ConnectionLayer layer() {
        return layer;
    }

    @Override
    public void onLeaderChanged(@Nullable String leader) {
        followLeader();
    }

    @Override
    public void onStartedLeading(Broker broker) {
        layerServer.startLeading(broker::withEngine);
    }

    @Override
    public void onStoppedLeading() {
        layerServer.stopLeading();
    }

    @Override
    public void onGone(String node, long incarnation) {
        layerServer.nodeGone(node);
    }

    @Override
    public void onStatus(String node, NodeStatus status) {
        layerServer.nodeAnswers(node);
    }

    @Override
    public boolean haveSurvived() {
        return layerServer
                .findSurvivor(members.get())
                .completeOnTimeout(false, PATIENCE_MILLIS, MILLISECONDS)
                .join();
    }

    /** Confirms what clients have sent so far, closes them, and has their deliveries returned as no failure. */
    public void closeClients(Refusal reason) {
        server.stopAccepting();
        awaitBriefly(layer.drain());
        server.closeConnections(reason);
        awaitBriefly(layer.leave());
    }

    @Override
    public void close() {
        server.close();
        timer.shutdownNow();
        logins.shutdownNow();
        localClients.close();
        localCallbacks.shutdownNow();
    }

    private synchronized void followLeader() {
        layer.follow(admitsClients ? leaders.leader() : null);
    }

    private static void awaitBriefly(CompletableFuture<Void> step) {
        step.completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS).join();
    }

    private static long steadyMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
