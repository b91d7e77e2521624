package dev.waypost.cluster.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.Address;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.engine.budget.Descriptors;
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
public final class Switchboard {
    public static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final String WRONG_SECRET = "it does not have the same cluster secret";

    private final String name;
    private final Network network;
    private final Complaints complaints;
    private final Descriptors descriptors;
    private final Secret secret;
    private final @Nullable SSLContext tls;
    private final Map<String, Consumer<Call>> services = new ConcurrentHashMap<>();
    private volatile String cluster = "";

    public Switchboard(ClusterSettings settings, Network network, Complaints complaints, Descriptors descriptors) {
        this.descriptors = descriptors;
        this.name = settings.node();
        this.network = network;
        this.complaints = complaints;
        this.secret = new Secret(settings.secret());
        this.tls = settings.tls() == null ? null : settings.tls().newContext();
    }

    public void belongTo(UUID clusterId) {
        cluster = clusterId.toString();
    }

    /** The service is called on the link's thread, so it must not block. */
    public void serve(Purpose purpose, Consumer<Call> service) {
        services.put(purpose.name(), service);
    }

    public void listen(InetSocketAddress address) throws IOException {
        network.listen(address, this::greet);
    }

    /** Blocks. */
    public Answer call(String to, Address address, Purpose purpose, Encoder request) throws IOException {
        CompletableFuture<Answer> answer = callOn(network.nextLoop(), to, address, purpose, request);
        try {
            return Link.await(answer, PATIENCE.multipliedBy(2));
        } finally {
            answer.cancel(false);
        }
    }

    /** Completes on the loop's thread, or fails after {@link #PATIENCE}. */
    public CompletableFuture<Answer> callOn(
            EventLoop loop, String to, Address address, Purpose purpose, Encoder request) {
        Encoder hello = new Hello(Hello.VERSION, name, to, cluster, purpose.name())
                .write()
                .nested(request)
                .bytes(secret.nonce());
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        Future<?> deadline = loop.schedule(
                () -> answer.completeExceptionally(new IOException("no answer in time")),
                PATIENCE.toMillis(),
                MILLISECONDS);
        CompletableFuture.supplyAsync(address::resolve, network.helpers())
                .thenComposeAsync(resolved -> connect(loop, resolved, answer), loop)
                .thenCompose(link -> introduce(link, hello))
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

    private CompletableFuture<Link> connect(EventLoop loop, InetSocketAddress address, CompletableFuture<?> answer) {
        if (address.isUnresolved()) {
            return failedFuture(new IOException("its host's name does not resolve"));
        }
        Link link = linkOver(Network.socketOn(loop), address);
        answer.whenComplete((answered, failure) -> {
            if (failure != null) {
                link.close();
            }
        });
        CompletableFuture<Link> connected = new CompletableFuture<>();
        link.channel().connect(address).addListener(done -> {
            if (done.isSuccess()) {
                connected.complete(link);
            } else {
                connected.completeExceptionally(new IOException("nothing answers there", done.cause()));
            }
        });
        return connected;
    }

    private CompletableFuture<Answer> introduce(Link link, Encoder hello) {
        return link.next().thenCompose(challenge -> {
            byte[] sealed = secret.seal(Secret.Side.CALLER, challenge, hello);
            link.send(sealed);
            return link.next().thenCompose(frame -> {
                Decoder verdict = secret.open(Secret.Side.CALLED, sealed, frame);
                if (verdict == null || !verdict.flag()) {
                    return failedFuture(new IOException(verdict == null ? WRONG_SECRET : verdict.text()));
                }
                link.trust();
                return completedFuture(new Answer(verdict.nested(), link));
            });
        });
    }

    private void greet(SocketChannel socket) {
        Descriptors.Lease stranger = descriptors.take(1, socket::close);
        if (stranger == null) {
            socket.close();
            return;
        }
        socket.closeFuture().addListener(closed -> stranger.close());
        Link link = linkOver(socket, null);
        String host = socket.remoteAddress().getHostString();
        whenTlsFails(socket, reason -> complaints.warn("refusing a node at " + host + ": " + reason));
        byte[] challenge = secret.nonce();
        Future<?> deadline = link.loop().schedule(link::close, PATIENCE.toMillis(), MILLISECONDS);
        link.next().thenAccept(frame -> {
            Decoder in = secret.open(Secret.Side.CALLER, challenge, frame);
            if (in == null) {
                complaints.warn("refusing a node at " + host + ": " + WRONG_SECRET);
                link.send();
                link.close();
                return;
            }
            Hello hello = Hello.read(in);
            deadline.cancel(false);
            // An authenticated link counts against the store's reserve of descriptors, not against the clients' share.
            stranger.close();
            link.trust();
            dispatch(hello, new Call(hello, in.nested(), link, out -> secret.seal(Secret.Side.CALLED, frame, out)));
        });
        // Later, since the socket is not active yet.
        link.loop().execute(() -> link.send(challenge));
    }

    private void dispatch(Hello hello, Call call) {
        String objection = hello.objection(name, cluster);
        Consumer<Call> service = services.get(hello.purpose());
        if (objection != null) {
            complaints.warn("refusing a node: " + objection);
            call.refuse(objection);
        } else if (service == null) {
            call.refuse("it has not joined the cluster yet");
        } else {
            service.accept(call);
        }
    }

    private Link linkOver(SocketChannel socket, @Nullable InetSocketAddress called) {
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
        Link link = new Link(socket);
        socket.pipeline().addLast(link);
        whenTlsFails(socket, reason -> link.end(new IOException(reason)));
        return link;
    }

    /** Netty closes the socket before it passes the cause down the pipeline. */
    private static void whenTlsFails(SocketChannel socket, Consumer<String> tell) {
        SslHandler handler = socket.pipeline().get(SslHandler.class);
        if (handler != null) {
            handler.handshakeFuture().addListener(done -> {
                if (done.cause() instanceof NotSslRecordException) {
                    tell.accept("it does not use TLS between nodes, and this node does");
                } else if (done.cause() instanceof SSLException failure) {
                    tell.accept("TLS failed: " + failure.getMessage());
                }
            });
        }
    }
}
