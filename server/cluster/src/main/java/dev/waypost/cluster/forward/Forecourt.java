package dev.waypost.cluster.forward;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.amqp.connection.Visitor;
import dev.waypost.broker.cluster.Address;
import dev.waypost.broker.tls.Tls;
import dev.waypost.cluster.wire.AddressBook;
import dev.waypost.cluster.wire.Network;
import dev.waypost.cluster.wire.Purpose;
import dev.waypost.cluster.wire.Switchboard;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.budget.Descriptors;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.EnumMap;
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
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoop;
import org.apache.ratis.thirdparty.io.netty.channel.socket.SocketChannel;
import org.apache.ratis.thirdparty.io.netty.handler.codec.http.HttpServerCodec;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslHandler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens on a node's client ports, terminates TLS, and pipes each client's bytes to the leader's broker, even on the
 * leader itself. A client that connects during an election waits for the result.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed socket.
public final class Forecourt {
    private static final Logger LOG = LoggerFactory.getLogger(Forecourt.class);
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long RETRY_MILLIS = 25;

    private final String name;
    private final Network network;
    private final Switchboard switchboard;
    private final AddressBook addresses;
    private final Usher usher;
    private final Supplier<Reachability> peers;
    private final Duration loginTimeout;
    private final ClientBudgets budgets;
    private final Map<Port, Channel> listeners = new EnumMap<>(Port.class);

    /** The clients that are piped to another node, each with that node's name. */
    private final Map<SocketChannel, String> forwarded = new ConcurrentHashMap<>();

    private volatile @Nullable String leader;

    public Forecourt(
            String name,
            Duration loginTimeout,
            ClientBudgets budgets,
            Network network,
            Switchboard switchboard,
            AddressBook addresses,
            Usher usher,
            Supplier<Reachability> peers) {
        this.name = name;
        this.network = network;
        this.switchboard = switchboard;
        this.addresses = addresses;
        this.usher = usher;
        this.peers = peers;
        this.loginTimeout = loginTimeout;
        this.budgets = budgets;
    }

    /** Returns the address with the port that was picked. */
    public InetSocketAddress listen(Port port, InetSocketAddress address, @Nullable Tls tls) throws IOException {
        Supplier<SSLEngine> engines = tls == null ? null : tls.engines();
        Channel listener = network.listen(address, socket -> welcome(port, socket, engines));
        listeners.put(port, listener);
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

    /**
     * Connects from each port to the leader's broker as a client would, and fails if a client would have to wait.
     * Knowing the leader is not enough, since its broker opens its ports one by one after the election.
     */
    public CompletableFuture<Void> reachLeader() {
        String current = leader;
        EventLoop loop = network.nextLoop();
        return CompletableFuture.allOf(listeners.entrySet().stream()
                .filter(listener -> listener.getKey() != Port.METRICS || name.equals(current))
                .map(listener -> {
                    var own = (InetSocketAddress) listener.getValue().localAddress();
                    return new Pass(listener.getKey(), new Visitor(own, own, false, null));
                })
                .map(pass -> completedFuture(pass)
                        .thenComposeAsync(same -> connectTo(current, loop, pass), loop)
                        .thenAccept(Channel::close))
                .toArray(CompletableFuture<?>[]::new));
    }

    public void stopAccepting() {
        listeners.values().forEach(listener -> listener.close().awaitUninterruptibly());
    }

    private void welcome(Port port, SocketChannel client, @Nullable Supplier<SSLEngine> engines) {
        Descriptors.Lease lease = Pipe.lease(client, budgets.descriptors());
        if (lease == null) {
            client.close();
            return;
        }
        client.closeFuture().addListener(closed -> forwarded.remove(client));
        Lobby lobby = new Lobby();
        SSLEngine engine = engines == null ? null : engines.get();
        if (engine != null) {
            SslHandler tls = new SslHandler(engine);
            tls.setHandshakeTimeoutMillis(loginTimeout.toMillis());
            client.pipeline().addLast(tls);
        }
        Future<?> silence = client.eventLoop().schedule(() -> client.close(), loginTimeout.toMillis(), MILLISECONDS);
        client.closeFuture().addListener(closed -> silence.cancel(false));
        Runnable whenHeard = () -> {
            silence.cancel(false);
            client.eventLoop().execute(() -> new Guest(port, client, lobby, engine).seekLeader());
        };
        client.pipeline().addLast(new FirstBytes(lease, whenHeard), lobby);
    }

    /** Call it on the loop's thread. */
    private CompletableFuture<SocketChannel> connectTo(@Nullable String node, EventLoop loop, Pass pass) {
        if (name.equals(node)) {
            return usher.connect(loop, pass);
        }
        Address address = node == null ? null : addresses.find(node);
        return node == null || address == null
                ? failedFuture(new IOException("no leader"))
                : switchboard
                        .callOn(loop, node, address, Purpose.CLIENT, pass.write())
                        .thenApply(answer -> answer.link().detach());
    }

    private static @Nullable X500Principal subjectOf(SSLEngine tls) {
        try {
            return tls.getSession().getPeerPrincipal() instanceof X500Principal subject ? subject : null;
        } catch (SSLPeerUnverifiedException none) {
            return null;
        }
    }

    /** A client that is not yet connected to the leader. Used only on its socket's thread. */
    private final class Guest {
        private final SocketChannel client;
        private final Lobby lobby;
        private final Pass pass;
        private final long cameAtNanos = System.nanoTime();

        Guest(Port port, SocketChannel client, Lobby lobby, @Nullable SSLEngine tls) {
            this.client = client;
            this.lobby = lobby;
            this.pass = new Pass(
                    port,
                    new Visitor(
                            client.remoteAddress(),
                            client.localAddress(),
                            tls != null,
                            tls == null ? null : subjectOf(tls)));
        }

        void seekLeader() {
            String known = leader;
            String current = name.equals(known) && !usher.takesClients(pass.port()) ? null : known;
            // A probe or the console's files must not wait for an election, and each node has metrics of its own.
            boolean isForThisNode = switch (pass.port()) {
                case AMQP -> false;
                case HTTP -> current == null && lobby.needsNoLeader();
                case METRICS -> !name.equals(current);
            };
            if (!client.isOpen()) {
                return;
            }
            if (isForThisNode || System.nanoTime() - cameAtNanos > MAX_WAIT_NANOS) {
                turnAway(current);
                return;
            }
            connectTo(current, client.eventLoop(), pass).whenComplete((broker, failure) -> {
                if (failure == null) {
                    if (!name.equals(current) && client.isOpen()) {
                        forwarded.put(client, requireNonNull(current));
                        if (!Objects.equals(leader, current)) {
                            client.close();
                        }
                    }
                    Pipe.join(client, broker, budgets.memory());
                    client.pipeline().remove(lobby);
                } else {
                    client.eventLoop().schedule(this::seekLeader, RETRY_MILLIS, MILLISECONDS);
                }
            });
        }

        private void turnAway(@Nullable String current) {
            if (pass.port() == Port.AMQP) {
                client.close();
            } else {
                client.pipeline()
                        .addLast(new HttpServerCodec(), new Doorplate(name, current, peers.get(), pass.port()));
                client.pipeline().remove(lobby);
            }
        }
    }
}
