package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.broker.HttpPlugin;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Serves a route table on one port, until its threads are closed. */
public final class WebServer {
    private static final int MAX_LINE_BYTES = 16 * 1024;
    private static final int MAX_HEADER_BYTES = 32 * 1024;

    private final ServerContext server;
    private @Nullable HttpServer listening;

    public WebServer(WebThreads threads, WebLimits limits, RouteRunner runner, ReplyStreams streams) {
        server = new ServerContext(threads, limits, runner, new HttpConnections(threads.vertx(), limits), streams);
    }

    /** What the requests of one server share. */
    record ServerContext(
            WebThreads threads,
            WebLimits limits,
            RouteRunner runner,
            HttpConnections connections,
            ReplyStreams streams) {}

    /** Returns the address with the port that was picked, if 0 was asked for. */
    public InetSocketAddress listen(InetSocketAddress address, @Nullable TlsSettings tls, List<HttpRoute> routes)
            throws IOException {
        if (address.isUnresolved()) {
            throw HttpPlugin.cannotListen(address, new IOException("no such host"));
        }
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setUseSemicolonAsQueryParamDelimiter(false)
                .setMaxInitialLineLength(MAX_LINE_BYTES)
                .setMaxHeaderSize(MAX_HEADER_BYTES);
        if (tls != null) {
            secure(options, tls);
        }
        Router router = router(routes);
        HttpServer httpServer = server.threads()
                .vertx()
                .createHttpServer(options)
                .connectionHandler(server.connections()::opened)
                .exceptionHandler(HttpConnections::logFailure)
                .invalidRequestHandler(request -> new ReplyWriter(request, server).refuseMalformed())
                .requestHandler(router);
        try {
            httpServer
                    .listen(address.getPort(), address.getAddress().getHostAddress())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException failure) {
            throw HttpPlugin.cannotListen(address, requireNonNullElse(failure.getCause(), failure));
        }
        listening = httpServer;
        return new InetSocketAddress(address.getAddress(), httpServer.actualPort());
    }

    /**
     * Closes the port, and each connection once its request is answered or the time is up. Returns when all are closed.
     */
    public void shutDown(Duration grace) {
        requireNonNull(listening)
                .shutdown(grace)
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    private static void secure(HttpServerOptions options, TlsSettings tls) {
        options.setSsl(true)
                .setEnabledSecureTransportProtocols(Set.copyOf(TlsSettings.PROTOCOLS))
                .setKeyCertOptions(KeyCertOptions.wrap(tls.identity()));
        if (tls.clientAuthorities() != null) {
            options.setTrustOptions(TrustOptions.wrap(tls.clientAuthorities()))
                    .setClientAuth(tls.requiresClientCertificate() ? ClientAuth.REQUIRED : ClientAuth.REQUEST);
        }
    }

    private Router router(List<HttpRoute> routes) {
        Router router = Router.router(server.threads().vertx());
        // A brace sorts after the letters, so a fixed segment is tried before a parameter in its place.
        for (HttpRoute route :
                routes.stream().sorted(Comparator.comparing(HttpRoute::path)).toList()) {
            var matcher = router.route(HttpMethod.valueOf(route.method()), pattern(route))
                    // Normalising would turn a request for a queue named ".." into one for its virtual host.
                    .useNormalizedPath(false)
                    .handler(context -> new ServerCall(route, context, server).begin());
            if (route.method().equals("GET")) {
                matcher.method(HttpMethod.HEAD);
            }
        }
        refuse(router, HttpError.badRequest("the path, the query or the Host header is malformed"));
        refuse(router, HttpError.notFound("there is no such route; /api/openapi.json lists them"));
        refuse(router, new HttpError(405, "method_not_allowed", "this path does not take that method"));
        return router;
    }

    private static String pattern(HttpRoute route) {
        return route.path().replace("{" + HttpRoute.REST + "}", "*").replaceAll("\\{(\\w+)}", ":$1");
    }

    private void refuse(Router router, HttpError error) {
        router.errorHandler(error.status(), context -> new ReplyWriter(context.request(), server).send(error.reply()));
    }
}
