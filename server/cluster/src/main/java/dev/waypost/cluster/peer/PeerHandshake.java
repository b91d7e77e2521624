package dev.waypost.cluster.peer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.cluster.peer.SecretProof.Side;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;

/**
 * Makes a socket a link that only the cluster's nodes can read or write: TLS 1.3, and within it a {@link SecretProof}
 * from each side. The caller proves itself first, so whoever merely connects or listens gets nothing against which to
 * try guesses of the secret. Nothing else is sent before both proofs have been checked.
 *
 * <p>The proofs vouch for the certificates, so any certificate will do, unless {@code cluster-tls-ca} is set. Call the
 * methods on the socket's thread.
 */
final class PeerHandshake {
    private static final String WRONG_SECRET = "it does not have the same cluster secret";

    private final SecretProof proof;
    private final SslContext forCalling;
    private final SslContext forAccepting;

    PeerHandshake(ClusterSettings settings) throws IOException {
        try {
            SslContextBuilder client = SslContextBuilder.forClient();
            SslContextBuilder server;
            TlsSettings tls = settings.tls();
            if (tls == null) {
                EphemeralCertificate own = EphemeralCertificate.generate();
                client.keyManager(own.key(), own.certificate()).endpointIdentificationAlgorithm(null);
                server = SslContextBuilder.forServer(own.key(), own.certificate());
                proof = new SecretProof(settings.secret(), own.certificate());
            } else {
                client.keyManager(tls.identity()).endpointIdentificationAlgorithm("HTTPS");
                server = SslContextBuilder.forServer(tls.identity());
                proof = new SecretProof(
                        settings.secret(), tls.certificates().findFirst().orElseThrow());
            }
            TrustManagerFactory trust = tls == null ? InsecureTrustManagerFactory.INSTANCE : tls.clientAuthorities();
            forCalling = client.protocols("TLSv1.3").trustManager(trust).build();
            forAccepting = server.protocols("TLSv1.3")
                    .trustManager(trust)
                    .clientAuth(ClientAuth.REQUIRE)
                    .build();
        } catch (GeneralSecurityException failure) {
            throw new IOException("cannot set up TLS between nodes: " + failure.getMessage(), failure);
        }
    }

    /** Connects the socket. If that fails, or the handshake does, the socket is left for the caller to close. */
    CompletableFuture<PeerLink> call(SocketChannel socket, InetSocketAddress address) {
        SSLEngine engine = forCalling.newEngine(socket.alloc(), address.getHostString(), address.getPort());
        SslHandler tls = new SslHandler(engine);
        PeerLink link = linkOver(socket, tls);
        return NodeNetwork.whenConnected(socket.connect(address))
                .thenCompose(connected -> sessionOf(tls))
                .thenCompose(session -> {
                    link.send(proof.ofThisNode(Side.CALLER, session));
                    return link.next().thenCompose(given -> verify(link, Side.CALLED, session, given));
                });
    }

    /** If it fails, the socket is left for the caller to close. */
    CompletableFuture<PeerLink> accept(SocketChannel socket) {
        SslHandler tls = new SslHandler(forAccepting.newEngine(socket.alloc()));
        PeerLink link = linkOver(socket, tls);
        return sessionOf(tls)
                .thenCompose(session -> link.next()
                        .thenCompose(given -> verify(link, Side.CALLER, session, given))
                        // An empty proof tells the caller that its own was wrong.
                        .whenComplete((same, failure) ->
                                link.send(failure == null ? proof.ofThisNode(Side.CALLED, session) : new byte[0])));
    }

    private CompletableFuture<PeerLink> verify(PeerLink link, Side side, SSLSession session, byte[] given) {
        if (proof.isOfPeer(side, session, given)) {
            link.markAuthenticated();
            return completedFuture(link);
        }
        boolean isProof = given.length == 0 || given.length == SecretProof.BYTES;
        return failedFuture(new Refused(isProof ? WRONG_SECRET : PeerConnector.OTHER_PROTOCOL));
    }

    private static PeerLink linkOver(SocketChannel socket, SslHandler tls) {
        socket.pipeline().addLast(tls);
        return new PeerLink(socket);
    }

    private static CompletableFuture<SSLSession> sessionOf(SslHandler tls) {
        CompletableFuture<SSLSession> session = new CompletableFuture<>();
        tls.handshakeFuture().addListener(done -> {
            if (done.isSuccess()) {
                session.complete(tls.engine().getSession());
            } else if (done.cause() instanceof NotSslRecordException) {
                session.completeExceptionally(new Refused(PeerConnector.OTHER_PROTOCOL));
            } else if (done.cause() instanceof SSLException failure) {
                session.completeExceptionally(new Refused(describe(failure)));
            } else {
                session.completeExceptionally(new IOException("the connection was closed", done.cause()));
            }
        });
        return session;
    }

    static String describe(SSLException failure) {
        Throwable reason = failure.getCause() == null ? failure : failure.getCause();
        return "TLS failed: %s. Either every node has a certificate from cluster-tls-ca, or none has"
                .formatted(reason.getMessage());
    }

    /** The other side answered, and is not to be trusted. */
    static final class Refused extends IOException {
        Refused(String reason) {
            super(reason);
        }
    }
}
