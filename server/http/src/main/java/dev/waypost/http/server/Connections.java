package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.Frontend;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.impl.ConnectionBase;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tracks each connection's client address, and closes connections that stay idle. Owned by the event loop. */
final class Connections {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final long NO_TIMER = -1;

    private final Vertx vertx;
    private final WebLimits limits;
    private final Frontend.@Nullable Forwarded forwarded;
    private final Map<HttpConnection, Long> timers = new HashMap<>();
    private final Map<HttpConnection, InetSocketAddress> clients = new HashMap<>();

    Connections(Vertx vertx, WebLimits limits, Frontend.@Nullable Forwarded forwarded) {
        this.vertx = vertx;
        this.forwarded = forwarded;
        this.limits = limits;
    }

    void opened(HttpConnection connection) {
        connection.exceptionHandler(Connections::lost);
        SocketAddress remote = connection.remoteAddress();
        InetSocketAddress from = new InetSocketAddress(remote.hostAddress(), remote.port());
        InetSocketAddress client = forwarded == null
                ? from
                : forwarded.clientOf(from, connection.localAddress().port());
        if (client == null) {
            connection.close();
            return;
        }
        timers.put(connection, NO_TIMER);
        clients.put(connection, client);
        connection.closeHandler(closed -> {
            serversTurn(connection);
            timers.remove(connection);
            clients.remove(connection);
        });
        clientsTurn(connection);
    }

    boolean isAdmitted(HttpConnection connection) {
        return clients.containsKey(connection);
    }

    /** The connection must be admitted. */
    InetSocketAddress clientOf(HttpConnection connection) {
        return requireNonNull(clients.get(connection));
    }

    /** From now the client has the idle timeout to send or to read something. */
    void clientsTurn(HttpConnection connection) {
        serversTurn(connection);
        timers.computeIfPresent(
                connection, (open, none) -> vertx.setTimer(limits.patience().toMillis(), late -> cut(open)));
    }

    /** While the server is working, there is no timeout. */
    void serversTurn(HttpConnection connection) {
        timers.computeIfPresent(connection, (open, timer) -> {
            vertx.cancelTimer(timer);
            return NO_TIMER;
        });
    }

    /** Closes at once. Vert.x's own close waits until the client has read all output, which may be for ever. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for this connection.
    static void cut(HttpConnection connection) {
        ((ConnectionBase) connection)
                .channelHandlerContext()
                .pipeline()
                .firstContext()
                .close();
    }

    static void lost(Throwable cause) {
        LOG.debug("An HTTP connection failed: {}", cause.getClass().getName());
    }
}
