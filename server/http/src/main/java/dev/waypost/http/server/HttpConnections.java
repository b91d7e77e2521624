package dev.waypost.http.server;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes connections that stay idle. Owned by the event loop. */
final class HttpConnections {
    private static final Logger LOG = LoggerFactory.getLogger(HttpConnections.class);
    private static final long NO_TIMER = -1;

    private final Vertx vertx;
    private final WebLimits limits;
    private final Map<HttpConnection, Long> timers = new HashMap<>();

    HttpConnections(Vertx vertx, WebLimits limits) {
        this.vertx = vertx;
        this.limits = limits;
    }

    void opened(HttpConnection connection) {
        connection.exceptionHandler(HttpConnections::logFailure);
        timers.put(connection, NO_TIMER);
        connection.closeHandler(closed -> {
            stopIdleTimer(connection);
            timers.remove(connection);
        });
        startIdleTimer(connection);
    }

    /** From now the client has the idle timeout to send or to read something. */
    void startIdleTimer(HttpConnection connection) {
        stopIdleTimer(connection);
        timers.computeIfPresent(
                connection, (open, none) -> vertx.setTimer(limits.idleTimeout().toMillis(), late -> abort(open)));
    }

    /** While the server is working, there is no timeout. */
    void stopIdleTimer(HttpConnection connection) {
        timers.computeIfPresent(connection, (open, timer) -> {
            vertx.cancelTimer(timer);
            return NO_TIMER;
        });
    }

    /** Closes at once. Vert.x's own close waits until the client has read all output, which may be for ever. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for this connection.
    static void abort(HttpConnection connection) {
        ((ConnectionBase) connection)
                .channelHandlerContext()
                .pipeline()
                .firstContext()
                .close();
    }

    static void logFailure(Throwable cause) {
        LOG.debug("An HTTP connection failed: {}", cause.getClass().getName());
    }
}
