package dev.waypost.cluster.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.amqp.connection.ProxiedClient;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.NodeNetwork;
import dev.waypost.cluster.peer.PeerAddresses;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens on a node's AMQP port, terminates TLS, and pipes each client's bytes to the leader's broker, even on the
 * leader itself. A client that connects during an election waits for the result.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed socket.
public final class ClientProxy {
    private static final Logger LOG = LoggerFactory.getLogger(ClientProxy.class);
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long RETRY_MILLIS = 25;

    private final String name;
    private final NodeNetwork network;
    private final PeerConnector connector;
    private final PeerAddresses addresses;
    private final LocalConnector localConnector;
    private final Duration loginTimeout;
    private final ClientBudgets budgets;
    private @Nullable Channel listener;

    /** The clients that are piped to another node, each with that node's name. */
    private final Map<SocketChannel, String> forwarded = new ConcurrentHashMap<>();

    private volatile @Nullable String leader;

    public ClientProxy(
            String name,
            Duration loginTimeout,
            ClientBudgets budgets,
            NodeNetwork network,
            PeerConnector connector,
            PeerAddresses addresses,
            LocalConnector localConnector) {
        this.name = name;
        this.network = network;
        this.connector = connector;
        this.addresses = addresses;
        this.localConnector = localConnector;
        this.loginTimeout = loginTimeout;
        this.budgets = budgets;
    }

    /** Returns the address with the port that was picked. */
    public InetSocketAddress listen(InetSocketAddress address, @Nullable TlsSettings tls) throws IOException {
        Supplier<SSLEngine> engines = tls == null ? null : tls.engines();
        listener = network.listen(address, socket -> accept(socket, engines));
        return new InetSocketAddress(address.getAddress(), ((InetSocketAddress) listener.localAddress()).getPort());
    }

    /** Sets the leader, and closes the clients piped to any other node, since that node may be dead or cut off. */
    public void forwardTo(@Nullable String current) {
        if (Objects.equals(leader, current)) {
            return;
        }
        if (current == null && !forwarded.isEmpty()) {
            LOG.warn("no longer following {}: closing {} connections of clients", leader, forwarded.size());
        }
        leader = current;
        forwarded.forEach((client, to) -> {
            if (!to.equals(current)) {
                // A leader that is only handing over has last confirms for them, and says why it closes.
                forwarded.remove(client);
                client.eventLoop().schedule(() -> client.close(), 250, MILLISECONDS);
            }
        });
    }

    /** Connects to the leader's broker as a client would, and fails if a client would have to wait. */
    public CompletableFuture<Void> probeLeader() {
        String current = leader;
        EventLoop loop = network.nextLoop();
        var own = (InetSocketAddress) requireNonNull(listener).localAddress();
        return completedFuture(new ProxyHeader(new ProxiedClient(own, own, false, null)))
                .thenComposeAsync(header -> connectTo(current, loop, header), loop)
                .thenAccept(Channel::close);
    }

    public void stopAccepting() {
        requireNonNull(listener).close().awaitUninterruptibly();
    }

    private void accept(SocketChannel client, @Nullable Supplier<SSLEngine> engines) {
        FileDescriptorBudget.Lease lease = SocketPipe.lease(client, budgets.descriptors());
        if (lease == null) {
            client.close();
            return;
        }
        client.closeFuture().addListener(closed -> forwarded.remove(client));
        SSLEngine engine = engines == null ? null : engines.get();
        if (engine != null) {
            SslHandler tls = new SslHandler(engine);
            tls.setHandshakeTimeoutMillis(loginTimeout.toMillis());
            client.pipeline().addLast(tls);
        }
        Future<?> idleTimeout =
                client.eventLoop().schedule(() -> client.close(), loginTimeout.toMillis(), MILLISECONDS);
        client.closeFuture().addListener(closed -> idleTimeout.cancel(false));
        client.pipeline().addLast(new EarlyBytesBuffer(lease, earlyBytes -> {
            idleTimeout.cancel(false);
            client.eventLoop().execute(() -> new PendingClient(client, earlyBytes, engine).connectToLeader());
        }));
    }

    /** Call it on the loop's thread. */
    private CompletableFuture<SocketChannel> connectTo(@Nullable String node, EventLoop loop, ProxyHeader header) {
        if (name.equals(node)) {
            return localConnector.connect(loop, header);
        }
        NodeAddress address = node == null ? null : addresses.find(node);
        return node == null || address == null
                ? failedFuture(new IOException("no leader"))
                : connector
                        .callOn(loop, node, address, LinkPurpose.CLIENT, header.write())
                        .thenApply(reply -> reply.link().detach());
    }

    private static @Nullable X500Principal subjectOf(SSLEngine tls) {
        try {
            return tls.getSession().getPeerPrincipal() instanceof X500Principal subject ? subject : null;
        } catch (SSLPeerUnverifiedException none) {
            return null;
        }
    }

    /** A client that is not yet connected to the leader. Used only on its socket's thread. */
    private final class PendingClient {
        private final SocketChannel client;
        private final EarlyBytesBuffer earlyBytes;
        private final ProxyHeader header;
        private final long cameAtNanos = System.nanoTime();

        PendingClient(SocketChannel client, EarlyBytesBuffer earlyBytes, @Nullable SSLEngine tls) {
            this.client = client;
            this.earlyBytes = earlyBytes;
            X500Principal subject = tls == null ? null : subjectOf(tls);
            this.header = new ProxyHeader(
                    new ProxiedClient(client.remoteAddress(), client.localAddress(), tls != null, subject));
        }

        void connectToLeader() {
            String current = leader;
            if (!client.isOpen()) {
                return;
            }
            if (System.nanoTime() - cameAtNanos > MAX_WAIT_NANOS) {
                client.close();
                return;
            }
            connectTo(current, client.eventLoop(), header).whenComplete((broker, failure) -> {
                if (failure == null) {
                    if (!name.equals(current) && client.isOpen()) {
                        forwarded.put(client, requireNonNull(current));
                        if (!Objects.equals(leader, current)) {
                            client.close();
                        }
                    }
                    SocketPipe.join(client, broker, budgets.memory());
                    client.pipeline().remove(earlyBytes);
                } else {
                    client.eventLoop().schedule(this::connectToLeader, RETRY_MILLIS, MILLISECONDS);
                }
            });
        }
    }
}
