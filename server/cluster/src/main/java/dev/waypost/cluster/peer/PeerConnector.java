package dev.waypost.cluster.peer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.peer.HandshakeSigner.Side;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoop;
import org.apache.ratis.thirdparty.io.netty.channel.socket.SocketChannel;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.NotSslRecordException;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslHandler;
import org.jspecify.annotations.Nullable;

/**
 * Opens and accepts authenticated links between nodes. The called node sends a nonce, the caller a signed hello with a
 * nonce of its own, and the called node a signed reply. So a caller without the secret learns nothing that depends on
 * it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed link.
public final class PeerConnector {
    public static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final String WRONG_SECRET = "it does not have the same cluster secret";

    private final String name;
    private final NodeNetwork network;
    private final PeerAddresses addresses;
    private final ThrottledWarnings warnings = new ThrottledWarnings();
    private final FileDescriptorBudget descriptors;
    private final HandshakeSigner signer;
    private final @Nullable SSLContext tls;
    private final Map<String, Consumer<PeerCall>> services = new ConcurrentHashMap<>();
    private volatile String cluster = "";

    public PeerConnector(ClusterSettings settings, NodeNetwork network, FileDescriptorBudget descriptors) {
        this.descriptors = descriptors;
        this.name = settings.node();
        this.network = network;
        this.addresses = new PeerAddresses(settings.peers());
        this.signer = new HandshakeSigner(settings.secret());
        this.tls = settings.tls() == null ? null : settings.tls().newContext();
    }

    public PeerAddresses addresses() {
        return addresses;
    }

    public ThrottledWarnings warnings() {
        return warnings;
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
        try {
            return callOn(network.nextLoop(), to, addresses.require(to), purpose, request);
        } catch (IOException unknown) {
            return failedFuture(unknown);
        }
    }

    /** Completes on the loop's thread, or fails after {@link #TIMEOUT}. */
    public CompletableFuture<PeerReply> callOn(
            EventLoop loop, String to, NodeAddress address, LinkPurpose purpose, Encoder request) {
        Encoder hello = new PeerHello(PeerHello.VERSION, name, to, cluster, purpose.name())
                .write()
                .nested(request)
                .bytes(signer.nonce());
        CompletableFuture<PeerReply> answer = new CompletableFuture<>();
        Future<?> deadline = loop.schedule(
                () -> answer.completeExceptionally(new IOException("no answer in time")),
                TIMEOUT.toMillis(),
                MILLISECONDS);
        CompletableFuture.supplyAsync(address::resolve, network.blockingPool())
                .thenComposeAsync(resolved -> connect(loop, resolved, answer), loop)
                .thenCompose(link -> handshake(link, hello))
                .whenComplete((answered, failure) -> {
                    deadline.cancel(false);
                    if (failure == null) {
                        answer.complete(answered);
                    } else {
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
        PeerLink link = linkOver(NodeNetwork.socketOn(loop), address);
        answer.whenComplete((answered, failure) -> {
            if (failure != null) {
                link.close();
            }
        });
        return NodeNetwork.whenConnected(link.channel().connect(address)).thenApply(connected -> link);
    }

    private CompletableFuture<PeerReply> handshake(PeerLink link, Encoder hello) {
        return link.next().thenCompose(challenge -> {
            byte[] signed = signer.sign(Side.CALLER, challenge, hello);
            link.send(signed);
            return link.next().thenCompose(frame -> {
                Decoder verdict = signer.verify(Side.CALLED, signed, frame);
                if (verdict == null || !verdict.flag()) {
                    return failedFuture(new IOException(verdict == null ? WRONG_SECRET : verdict.text()));
                }
                link.markAuthenticated();
                return completedFuture(new PeerReply(verdict.nested(), link));
            });
        });
    }

    private void accept(SocketChannel socket) {
        FileDescriptorBudget.Lease lease = descriptors.take(1, socket::close);
        if (lease == null) {
            socket.close();
            return;
        }
        socket.closeFuture().addListener(closed -> lease.close());
        PeerLink link = linkOver(socket, null);
        String host = socket.remoteAddress().getHostString();
        whenTlsFails(socket, reason -> warnings.warn("refusing a node at " + host + ": " + reason));
        byte[] challenge = signer.nonce();
        Future<?> deadline = link.loop().schedule(link::close, TIMEOUT.toMillis(), MILLISECONDS);
        link.next().thenAccept(frame -> {
            Decoder in = signer.verify(Side.CALLER, challenge, frame);
            if (in == null) {
                warnings.warn("refusing a node at " + host + ": " + WRONG_SECRET);
                link.send();
                link.close();
                return;
            }
            PeerHello hello = PeerHello.read(in);
            deadline.cancel(false);
            // An authenticated link counts against the store's reserve of descriptors, not against the clients' share.
            lease.close();
            link.markAuthenticated();
            dispatch(new PeerCall(hello, in.nested(), link, out -> signer.sign(Side.CALLED, frame, out)));
        });
        // Later, since the socket is not active yet.
        link.loop().execute(() -> link.send(challenge));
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

    private PeerLink linkOver(SocketChannel socket, @Nullable InetSocketAddress called) {
        if (tls != null) {
            SSLEngine engine = called == null
                    ? tls.createSSLEngine()
                    : tls.createSSLEngine(called.getHostString(), called.getPort());
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setProtocols(new String[] {"TLSv1.3"});
            parameters.setNeedClientAuth(true);
            parameters.setEndpointIdentificationAlgorithm(called == null ? null : "HTTPS");
            engine.setSSLParameters(parameters);
            engine.setUseClientMode(called != null);
            socket.pipeline().addLast(new SslHandler(engine));
        }
        PeerLink link = new PeerLink(socket);
        whenTlsFails(socket, reason -> link.fail(new IOException(reason)));
        return link;
    }

    /** Netty closes the socket before it passes the cause down the pipeline. */
    private static void whenTlsFails(SocketChannel socket, Consumer<String> report) {
        SslHandler handler = socket.pipeline().get(SslHandler.class);
        if (handler != null) {
            handler.handshakeFuture().addListener(done -> {
                if (done.cause() instanceof NotSslRecordException) {
                    report.accept("it does not use TLS between nodes, and this node does");
                } else if (done.cause() instanceof SSLException failure) {
                    report.accept("TLS failed: " + failure.getMessage());
                }
            });
        }
    }
}
