package dev.waypost.http.server;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.broker.Frontend;
import dev.waypost.broker.tls.Tls;
import dev.waypost.engine.budget.Slots;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Route;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Serves a route table on one port, until its threads are closed. */
public final class WebServer {
    private static final int MAX_LINE_BYTES = 16 * 1024;
    private static final int MAX_HEADER_BYTES = 32 * 1024;

    private final Shared shared;
    private final boolean isPrivate;

    public WebServer(WebThreads threads, WebLimits limits, Gate gate, Frontend.@Nullable Forwarded forwarded) {
        this.isPrivate = forwarded != null;
        shared = new Shared(
                threads,
                limits,
                gate,
                new Connections(threads.vertx(), limits, forwarded),
                new Slots(limits.maxStreams()));
    }

    /** What the requests of one server share. */
    record Shared(WebThreads threads, WebLimits limits, Gate gate, Connections connections, Slots streams) {}

    /** Returns the address with the port that was picked, if 0 was asked for. */
    public InetSocketAddress listen(InetSocketAddress address, List<Route> routes) throws IOException {
        return listen(address, null, routes);
    }

    public InetSocketAddress listen(InetSocketAddress address, @Nullable Tls tls, List<Route> routes)
            throws IOException {
        return isPrivate ? bind(Frontend.Forwarded.PRIVATE_PORT, null, routes) : bind(address, tls, routes);
    }

    private InetSocketAddress bind(InetSocketAddress address, @Nullable Tls tls, List<Route> routes)
            throws IOException {
        if (address.isUnresolved()) {
            throw Frontend.cannotListen(address, new IOException("no such host"));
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
        HttpServer server = shared.threads()
                .vertx()
                .createHttpServer(options)
                .connectionHandler(shared.connections()::opened)
                .exceptionHandler(Connections::lost)
                .invalidRequestHandler(request -> new Response(request, shared).refuseMalformed())
                .requestHandler(request -> {
                    // A connection that is being refused may have sent its request already.
                    if (shared.connections().isAdmitted(request.connection())) {
                        router.handle(request);
                    }
                });
        try {
            server.listen(address.getPort(), address.getAddress().getHostAddress())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException failure) {
            throw Frontend.cannotListen(address, requireNonNullElse(failure.getCause(), failure));
        }
        return new InetSocketAddress(address.getAddress(), server.actualPort());
    }

    private static void secure(HttpServerOptions options, Tls tls) {
        options.setSsl(true)
                .setEnabledSecureTransportProtocols(Set.copyOf(Tls.PROTOCOLS))
                .setKeyCertOptions(KeyCertOptions.wrap(tls.identity()));
        if (tls.clientAuthorities() != null) {
            options.setTrustOptions(TrustOptions.wrap(tls.clientAuthorities()))
                    .setClientAuth(tls.requiresClientCertificate() ? ClientAuth.REQUIRED : ClientAuth.REQUEST);
        }
    }

    private Router router(List<Route> routes) {
        Router router = Router.router(shared.threads().vertx());
        // A brace sorts after the letters, so a fixed segment is tried before a parameter in its place.
        for (Route route :
                routes.stream().sorted(Comparator.comparing(Route::path)).toList()) {
            var matcher = router.route(HttpMethod.valueOf(route.method()), pattern(route))
                    // Normalising would turn a request for a queue named ".." into one for its virtual host.
                    .useNormalizedPath(false)
                    .handler(context -> new ServedCall(route, context, shared).begin());
            if (route.method().equals("GET")) {
                matcher.method(HttpMethod.HEAD);
            }
        }
        refuse(router, HttpError.badRequest("the path, the query or the Host header is malformed"));
        refuse(router, HttpError.notFound("there is no such route; /api/openapi.json lists them"));
        refuse(router, new HttpError(405, "method_not_allowed", "this path does not take that method"));
        return router;
    }

    private static String pattern(Route route) {
        return route.path().replace("{" + Route.REST + "}", "*").replaceAll("\\{(\\w+)}", ":$1");
    }

    private void refuse(Router router, HttpError error) {
        router.errorHandler(error.status(), context -> new Response(context.request(), shared).send(error.reply()));
    }
}
