package dev.waypost.amqp.connection;

import dev.waypost.engine.api.budget.FileDescriptorBudget;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** The socket beneath a connection, with its TLS session and the client's address. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, which is handled.
public final class SocketTransport {
    /** Beyond those of RFC 4514, the attributes that RabbitMQ spells out in a user's name. */
    private static final Map<String, String> ATTRIBUTE_NAMES = Map.of(
            "1.2.840.113549.1.9.1", "EMAILADDRESS",
            "2.5.4.4", "SN",
            "2.5.4.5", "SERIALNUMBER",
            "2.5.4.12", "TITLE",
            "2.5.4.42", "GIVENNAME",
            "2.5.4.43", "INITIALS",
            "2.5.4.44", "GENERATIONQUALIFIER",
            "2.5.4.65", "PSEUDONYM");

    /** Measured: the socket with its pipeline, and the connection's own objects here and in the engine. */
    private static final int PLAIN_BYTES = 3 << 10;

    /** The TLS session, and a record that has not arrived in full. */
    private static final int TLS_BYTES = 16 << 10;

    private final SocketChannel socket;
    private final FileDescriptorBudget.Lease lease;
    private final InetSocketAddress client;
    private final InetSocketAddress server;
    private final @Nullable AmqpTls encryption;
    private final @Nullable SslHandler tls;

    /** Call on the socket's thread, before any other handler is added. */
    public SocketTransport(
            SocketChannel socket,
            FileDescriptorBudget.Lease lease,
            @Nullable AmqpTls encryption,
            Duration loginTimeout) {
        this.socket = socket;
        this.lease = lease;
        this.client = socket.remoteAddress();
        this.server = socket.localAddress();
        this.encryption = encryption;
        this.tls =
                encryption == null ? null : new SslHandler(encryption.engines().get());
        socket.pipeline().addLast(new LingeringClose(socket, lease::markClosing));
        if (tls != null) {
            tls.setHandshakeTimeoutMillis(loginTimeout.toMillis());
            socket.pipeline().addLast(tls);
        }
    }

    /** Closes at once, where an ordinary close would wait for the client. Callable from any thread. */
    public static void abort(SocketChannel socket) {
        socket.eventLoop().execute(() -> socket.unsafe().close(socket.voidPromise()));
    }

    FileDescriptorBudget.Lease lease() {
        return lease;
    }

    /** The memory of an idle connection. */
    int idleBytes() {
        return PLAIN_BYTES + (tls == null ? 0 : TLS_BYTES);
    }

    SocketChannel socket() {
        return socket;
    }

    InetSocketAddress client() {
        return client;
    }

    InetSocketAddress server() {
        return server;
    }

    boolean isEncrypted() {
        return tls != null;
    }

    boolean asksForCertificates() {
        return encryption != null && encryption.asksForCertificates();
    }

    /** The user that the client's verified certificate names, or null if there is no certificate or no such name. */
    @Nullable
    String certificateUser() {
        try {
            return tls != null && tls.engine().getSession().getPeerPrincipal() instanceof X500Principal subject
                    ? userOf(subject.getName(X500Principal.RFC2253, ATTRIBUTE_NAMES))
                    : null;
        } catch (SSLPeerUnverifiedException | InvalidNameException none) {
            return null;
        }
    }

    private @Nullable String userOf(String subject) throws InvalidNameException {
        if (encryption == null || !encryption.namesUsersByCommonName()) {
            return subject;
        }
        String commonNames = new LdapName(subject)
                .getRdns().stream()
                        .filter(part -> part.getType().equals("CN"))
                        .map(part -> part.getValue().toString())
                        .collect(Collectors.joining(","));
        return commonNames.isEmpty() ? null : commonNames;
    }
}
