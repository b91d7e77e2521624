package dev.waypost.cluster.peer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Opens and accepts links between nodes. After the {@link PeerHandshake}, the caller asks for a service. */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed link.
public final class PeerConnector {
    public static final Duration TIMEOUT = Duration.ofSeconds(3);
    public static final String OTHER_PROTOCOL = "it is no Waypost node, or it runs Waypost 0.1, which cannot share a"
            + " cluster with this version: stop all nodes, and upgrade them together";

    private final String name;
    private final NodeNetwork network;
    private final PeerAddresses addresses;
    private final ThrottledWarnings warnings = new ThrottledWarnings();
    private final FileDescriptorBudget descriptors;
    private final PeerHandshake handshake;
    private final Map<String, Consumer<PeerCall>> services = new ConcurrentHashMap<>();
    private volatile String cluster = "";

    public PeerConnector(ClusterSettings settings, NodeNetwork network, FileDescriptorBudget descriptors)
            throws IOException {
        this.descriptors = descriptors;
        this.name = settings.node();
        this.network = network;
        this.addresses = new PeerAddresses(settings.peers());
        this.handshake = new PeerHandshake(settings);
    }

    public PeerAddresses addresses() {
        return addresses;
    }

    public ThrottledWarnings warnings() {
        return warnings;
    }

    /** The cluster's id; empty while this node is in none. */
    public String cluster() {
        return cluster;
    }

    public void setCluster(UUID clusterId) {
        cluster = clusterId.toString();
    }

    /** The service is called on the link's thread, so it must not block. */
    public void serve(LinkPurpose purpose, Consumer<PeerCall> service) {
        services.put(purpose.name(), service);
    }

    public void listen(InetSocketAddress address) throws IOException {
        network.listen(address, this::accept);
    }

    /** Blocks. */
    public PeerReply call(String to, LinkPurpose purpose) throws IOException {
        CompletableFuture<PeerReply> answer = callAsync(to, purpose, new Encoder());
        try {
            return PeerLink.await(answer, TIMEOUT.multipliedBy(2));
        } finally {
            answer.cancel(false);
        }
    }

    /** Completes on the link's thread, or fails after {@link #TIMEOUT}. */
    public CompletableFuture<PeerReply> callAsync(String to, LinkPurpose purpose, Encoder request) {
        return callOn(network.nextLoop(), to, purpose, request);
    }

    /** Has the link use the given loop. */
    public CompletableFuture<PeerReply> callOn(EventLoop loop, String to, LinkPurpose purpose, Encoder request) {
        NodeAddress address;
        try {
            address = addresses.require(to);
        } catch (IOException unknown) {
            return failedFuture(unknown);
        }
        Encoder hello = new PeerHello(PeerHello.VERSION, name, to, cluster, purpose.name())
                .write()
                .nested(request);
        CompletableFuture<PeerReply> answer = new CompletableFuture<>();
        Future<?> deadline = loop.schedule(
                () -> answer.completeExceptionally(new IOException("no answer in time")),
                TIMEOUT.toMillis(),
                MILLISECONDS);
        CompletableFuture.supplyAsync(address::resolve, network.blockingPool())
                .thenComposeAsync(resolved -> connect(loop, resolved, answer), loop)
                .thenCompose(link -> greet(link, hello))
                .whenComplete((answered, failure) -> {
                    deadline.cancel(false);
                    if (failure == null) {
                        answer.complete(answered);
                    } else {
                        if (failure.getCause() instanceof PeerHandshake.Refused refused) {
                            warnings.warn("cannot reach %s at %s: %s".formatted(to, address, refused.getMessage()));
                        }
                        answer.completeExceptionally(failure);
                    }
                });
        return answer;
    }

    private CompletableFuture<PeerLink> connect(
            EventLoop loop, InetSocketAddress address, CompletableFuture<?> answer) {
        if (address.isUnresolved()) {
            return failedFuture(new IOException("its host's name does not resolve"));
        }
        SocketChannel socket = NodeNetwork.socketOn(loop);
        answer.whenComplete((answered, failure) -> {
            if (failure != null) {
                socket.close();
            }
        });
        return handshake.call(socket, address);
    }

    private static CompletableFuture<PeerReply> greet(PeerLink link, Encoder hello) {
        link.send(hello.toByteArray());
        return link.next()
                .thenApply(Decoder::new)
                .thenCompose(verdict -> verdict.flag()
                        ? completedFuture(new PeerReply(verdict.nested(), link))
                        : failedFuture(new IOException(verdict.text())));
    }

    private void accept(SocketChannel socket) {
        FileDescriptorBudget.Lease lease = descriptors.take(1, socket::close);
        if (lease == null) {
            socket.close();
            return;
        }
        socket.closeFuture().addListener(closed -> lease.close());
        String host = socket.remoteAddress().getHostString();
        Future<?> deadline = socket.eventLoop().schedule(() -> socket.close(), TIMEOUT.toMillis(), MILLISECONDS);
        handshake
                .accept(socket)
                .thenCompose(link -> link.next().thenApply(Decoder::new).thenAccept(in -> {
                    // A node's link counts against the store's reserve of descriptors, not against the clients' share.
                    lease.close();
                    dispatch(new PeerCall(PeerHello.read(in), in.nested(), link));
                }))
                .whenComplete((dispatched, failure) -> {
                    deadline.cancel(false);
                    if (failure != null) {
                        socket.close();
                        if (failure.getCause() instanceof PeerHandshake.Refused refused) {
                            warnings.warn("refusing a node at " + host + ": " + refused.getMessage());
                        }
                    }
                });
    }

    private void dispatch(PeerCall call) {
        String refusal = call.hello().refusalReason(name, cluster);
        Consumer<PeerCall> service = services.get(call.hello().purpose());
        if (refusal != null) {
            warnings.warn("refusing a node: " + refusal);
            call.refuse(refusal);
        } else if (service == null) {
            call.refuse("it has not joined the cluster yet");
        } else {
            service.accept(call);
        }
    }
}
