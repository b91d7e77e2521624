package dev.waypost.bus.internal.transport.amqp;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.BrokerStatus.State;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to a broker group, opened on demand and again after it is lost. The client's own recovery is off: it
 * would replay declarations that are out of date, and hide which publishes were never confirmed.
 */
@SuppressWarnings("try") // A socket deadline is only there to be closed.
final class BrokerConnection {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerConnection.class);
    private static final int CONNECT_MILLIS = 3000;
    private static final int REQUEST_MILLIS = 15_000;
    private static final int HEARTBEAT_SECONDS = 10;
    private static final Duration RECONNECT_INTERVAL = Duration.ofMillis(250);

    private final String brokerGroup;
    private final Consumer<ConnectionFactory> settings;
    private final String name;
    private volatile @Nullable Connection connection;
    private volatile @Nullable Socket socket;
    private volatile @Nullable Socket connectedSocket;
    private volatile @Nullable String blockedBy;
    private volatile BrokerStatus status;
    private volatile boolean closed;
    private volatile List<ConnectionFactory> nodes;
    private int firstToTry;
    private Deadline nextTry = Deadline.in(Duration.ZERO);
    private boolean outageLogged;

    BrokerConnection(String brokerGroup, List<URI> uris, Consumer<ConnectionFactory> settings, String name) {
        this.brokerGroup = brokerGroup;
        this.settings = settings;
        this.name = name;
        this.nodes = factories(uris);
        this.status = new BrokerStatus(State.UNREACHABLE, address(nodes.get(0)), null, false, "Not connected yet");
    }

    String brokerGroup() {
        return brokerGroup;
    }

    /** Replaces the list of nodes, and closes the connection if its node is not in the new list. */
    void useNodes(List<URI> uris) {
        nodes = factories(uris);
        if (nodes.stream().map(BrokerConnection::address).noneMatch(status.address()::equals)) {
            closeSocket();
        }
    }

    private List<ConnectionFactory> factories(List<URI> uris) {
        var factories = uris.stream().map(BrokerConnection::factory).toList();
        for (var factory : factories) {
            settings.accept(factory);
            if (factory.getSocketFactory() == null && !factory.isSSL()) {
                factory.setSocketFactory(WriteBatch.SOCKETS);
            }
            factory.setAutomaticRecoveryEnabled(false);
            factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(opened -> socket = opened));
        }
        return factories;
    }

    private static ConnectionFactory factory(URI uri) {
        boolean secure = "amqps".equalsIgnoreCase(uri.getScheme());
        if (uri.getHost() == null || !(secure || "amqp".equalsIgnoreCase(uri.getScheme()))) {
            throw new IllegalArgumentException("A broker's address is amqp[s]://[USER:PASSWORD@]HOST[:PORT][/VHOST]");
        }
        var factory = new ConnectionFactory();
        try {
            if (secure) {
                // Left to itself, the client may trust any certificate.
                factory.useSslProtocol(SSLContext.getDefault());
                factory.enableHostnameVerification();
            }
            factory.setUri(uri);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("TLS is not available", e);
        } catch (Exception e) {
            // The exception differs between the client's versions, and its message can hold the password.
            throw new IllegalArgumentException("The address of the broker at " + uri.getHost()
                    + " has a wrong login, path or query. Percent-encode any : or / within a name");
        }
        if (factory.getVirtualHost().isEmpty()) {
            factory.setVirtualHost("/");
        }
        factory.setConnectionTimeout(CONNECT_MILLIS);
        factory.setHandshakeTimeout(2 * CONNECT_MILLIS);
        factory.setChannelRpcTimeout(REQUEST_MILLIS);
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
        return factory;
    }

    BrokerStatus status() {
        var last = status;
        var current = connection;
        var end = current == null ? null : current.getCloseReason();
        if (last.connected() && end != null) {
            return down(State.UNREACHABLE, reason(end));
        }
        String blocker = blockedBy;
        return last.connected() && blocker != null
                ? down(State.BLOCKED, "The broker blocks publishers: " + blocker)
                : last;
    }

    boolean isBlocked() {
        return status().state() == State.BLOCKED;
    }

    Channel openChannel() throws IOException {
        return ensureOpen().openChannel().orElseThrow(() -> new IOException("The broker allows no more channels"));
    }

    /** How many messages are ready in a queue; empty if there is no such queue. */
    OptionalLong queueSize(String queue) throws IOException {
        var channel = openChannel();
        try {
            return OptionalLong.of(channel.messageCount(queue));
        } catch (IOException | ShutdownSignalException e) {
            if (reason(e).startsWith("NOT_FOUND")) {
                return OptionalLong.empty();
            }
            throw new IOException(reason(e), e);
        } finally {
            channel.abort();
        }
    }

    /** False unless the broker says that there is no such queue. */
    boolean isQueueGone(String queue) {
        try {
            return queueSize(queue).isEmpty();
        } catch (IOException | ShutdownSignalException e) {
            return false;
        }
    }

    synchronized Connection ensureOpen() throws IOException {
        var current = connection;
        if (closed) {
            throw new IOException("The bus is closed");
        }
        if (current != null && current.isOpen()) {
            return current;
        }
        closeSocket();
        var known = nodes;
        for (int tried = 0; tried < known.size() && nextTry.hasPassed() && !closed; tried++) {
            var node = known.get(firstToTry % known.size());
            try {
                return connect(node);
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                status = down(
                        isLoginRefused(e) ? State.LOGIN_REFUSED : State.UNREACHABLE,
                        "Cannot connect to the broker at " + address(node) + ": " + reason(e));
                firstToTry = (firstToTry + 1) % known.size();
                if (tried == known.size() - 1) {
                    nextTry = Deadline.in(RECONNECT_INTERVAL);
                }
            }
        }
        if (!outageLogged) {
            LOG.warn("{}: {}", name, status.problem());
            outageLogged = true;
        }
        throw new IOException(status.problem());
    }

    private Connection connect(ConnectionFactory node) throws IOException, TimeoutException {
        var opened = node.newConnection(name);
        if (closed) {
            opened.abort(CONNECT_MILLIS);
            throw new IOException("The bus is closed");
        }
        opened.addBlockedListener(reason -> blockedBy = reason, () -> blockedBy = null);
        if (blockedBy != null) {
            probeAlarm(opened);
        }
        var server = opened.getServerProperties();
        boolean waypost = server.get("capabilities") instanceof Map<?, ?> capabilities
                && Boolean.TRUE.equals(capabilities.get(AmqpCodec.CONTROL_EXCHANGE));
        connectedSocket = socket;
        connection = opened;
        status = new BrokerStatus(State.CONNECTED, address(node), String.valueOf(server.get("product")), waypost, null);
        outageLogged = false;
        LOG.info("{} is connected to {} at {}", name, status.product(), status.address());
        return opened;
    }

    /**
     * A broker reports an alarm only after a publish, so the old connection's alarm holds until a probe gets through.
     */
    private void probeAlarm(Connection opened) throws IOException {
        var channel = opened.createChannel();
        channel.confirmSelect();
        channel.addConfirmListener((tag, multiple) -> blockedBy = null, (tag, multiple) -> blockedBy = null);
        // A refusal for lack of permission also shows that the broker reads the connection.
        channel.addShutdownListener(end -> {
            if (!end.isHardError()) {
                blockedBy = null;
            }
        });
        channel.basicPublish("", "", null, new byte[0]);
    }

    private static boolean isLoginRefused(Exception e) {
        return e instanceof AuthenticationFailureException
                || (e.getCause() instanceof ShutdownSignalException signal
                        && signal.getReason() instanceof AMQP.Connection.Close close
                        && close.getReplyCode() == AMQP.NOT_ALLOWED
                        && close.getReplyText().matches(".*vhost.* (not found|refused).*"));
    }

    private BrokerStatus down(State state, String problem) {
        var last = status;
        return new BrokerStatus(state, last.address(), last.product(), last.waypost(), problem);
    }

    /** Closes the socket at the deadline, since a write to a frozen broker would otherwise never return. */
    SocketDeadline closeSocketAt(Deadline deadline) {
        return new SocketDeadline(deadline, this::closeSocket);
    }

    /** The client notices a missing heartbeat, but cannot end the connection while a thread is stuck writing. */
    void closeSocketIfDead() {
        var current = connection;
        var currentSocket = connectedSocket;
        if (current != null && !current.isOpen()) {
            closeSocket(currentSocket);
        }
    }

    /** Closes the socket, which also frees every thread that is stuck writing to it. */
    void closeSocket() {
        closeSocket(socket);
    }

    private static void closeSocket(@Nullable Socket current) {
        try {
            if (current != null && !current.isClosed()) {
                // With TLS, a close that may linger waits for the stuck writer.
                current.setSoLinger(true, 0);
                current.close();
            }
        } catch (IOException e) {
            LOG.debug("The socket did not close cleanly", e);
        }
    }

    void close() {
        closed = true;
        var current = connection;
        if (current != null && blockedBy == null) {
            try (var unused = closeSocketAt(Deadline.in(Duration.ofMillis(CONNECT_MILLIS)))) {
                current.abort(CONNECT_MILLIS);
            }
        }
        closeSocket();
    }

    /** The broker's reply text if there is one, or else the root cause's message. */
    static String reason(Throwable error) {
        if (error instanceof ShutdownSignalException signal) {
            if (signal.getReason() instanceof AMQP.Channel.Close close) {
                return close.getReplyText();
            }
            if (signal.getReason() instanceof AMQP.Connection.Close close) {
                return close.getReplyText();
            }
        }
        var cause = error.getCause();
        return cause != null ? reason(cause) : requireNonNullElse(error.getMessage(), error.toString());
    }

    private static String address(ConnectionFactory node) {
        return node.getHost() + ":" + node.getPort();
    }
}
