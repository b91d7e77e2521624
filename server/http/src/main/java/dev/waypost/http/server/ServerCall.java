package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one request through its steps: authorize, read the body, run the handler, audit, reply. */
final class ServerCall implements ApiCall {
    private static final Logger LOG = LoggerFactory.getLogger(ServerCall.class);
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.waypost.audit");

    private final HttpRoute route;
    private final WebServer.ServerContext server;
    private final String rawPath;
    private final InetSocketAddress remoteAddress;
    private final Map<String, String> pathValues;
    private final List<Map.Entry<String, String>> queryValues;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> details = new CopyOnWriteArrayList<>();
    private final Executor eventLoop;
    private final SocketResources socket;
    private final RequestBody requestBody;
    private final ReplyWriter writer;
    private @Nullable Caller caller;
    private byte[] body = new byte[0];
    private @Nullable JsonInput json;

    ServerCall(HttpRoute route, RoutingContext context, WebServer.ServerContext server) {
        HttpServerRequest request = context.request();
        Context loop = server.threads().vertx().getOrCreateContext();

        this.route = route;
        this.server = server;
        rawPath = request.path();
        remoteAddress = server.connections().clientOf(request.connection());
        pathValues = Map.copyOf(context.pathParams());
        queryValues = context.queryParams().entries();
        request.headers().forEach((name, value) -> headers.merge(name, value, (first, next) -> first + ", " + next));
        eventLoop = task -> loop.runOnContext(nothing -> task.run());
        socket = SocketResources.of(request.connection());
        writer = new ReplyWriter(request, server);
        requestBody = new RequestBody(request, route, server, eventLoop, writer.disconnected());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in a reply.
    void begin() {
        Executor workers = server.threads().workers();
        CompletableFuture.completedFuture(this)
                .thenComposeAsync(ServerCall::authorize, workers)
                .thenComposeAsync(admitted -> requestBody.read(), eventLoop)
                .thenComposeAsync(this::handle, workers)
                .handleAsync(this::finish, workers)
                .whenComplete((reply, stopped) -> releaseBody())
                .thenAcceptAsync(
                        reply -> {
                            requestBody.discardRest();
                            writer.send(reply);
                        },
                        eventLoop);
    }

    @Override
    public Caller caller() {
        return requireNonNull(caller, "this route has no login");
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public String path(String name) {
        return JsonInput.checkLength(
                requireNonNull(pathValues.get(name.equals(HttpRoute.REST) ? "*" : name), name),
                WireStrings.MAX_SHORT_BYTES,
                name);
    }

    @Override
    public JsonInput query() {
        ObjectNode values = Json.object();
        for (Map.Entry<String, String> parameter : queryValues) {
            // A form also sends its empty fields, so those are dropped. But a bare if-empty on a DELETE must not be.
            if ((!parameter.getValue().isEmpty() || route.method().equals("DELETE"))
                    && values.replace(parameter.getKey(), TextNode.valueOf(parameter.getValue())) != null) {
                throw BadInput.at(parameter.getKey(), "is given twice");
            }
        }
        return JsonInput.of(values, "");
    }

    @Override
    public synchronized JsonInput json() {
        if (json == null) {
            json = JsonInput.of(Json.parse(body), "");
        }
        return json;
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public CompletableFuture<Void> reserveMemory(long bytes) {
        return CompletableFuture.runAsync(() -> requestBody.reserve(bytes), eventLoop);
    }

    @Override
    public Map<String, String> headers() {
        return Collections.unmodifiableMap(headers);
    }

    @Override
    public CompletableFuture<Void> disconnected() {
        return writer.disconnected();
    }

    @Override
    public void audit(String detail) {
        details.add(detail);
    }

    private CompletableFuture<?> authorize() {
        CrossSiteCheck.check(route, headers);
        return route.access() == AccessLevel.ANYONE
                ? completedFuture(this)
                : server.authorizer().authorize(route, this).thenAccept(this::onAuthorized);
    }

    private void onAuthorized(Caller admitted) {
        caller = admitted;
        String host = pathValues.get("vhost");
        socket.markInUse(host != null && admitted.mayUse(host) ? host : null);
    }

    /** Frees the body early, because the call object lives until the client has read the reply. */
    private synchronized void releaseBody() {
        body = new byte[0];
        json = null;
        requestBody.closeAccount();
    }

    private CompletableFuture<Reply> handle(byte[] received) {
        body = received;
        route.pathParameters().forEach(this::path);
        if (!route.is(HttpRoute.Trait.LENIENT)) {
            query().rejectUnknown(route.query());
            if (!route.json().isEmpty()) {
                json().rejectUnknown(route.json());
            }
        }
        return route.handler().handle(this);
    }

    private Reply finish(Reply reply, @Nullable Throwable failure) {
        if (failure != null) {
            return replyTo(failure).serialized();
        }
        if (route.isAudited() && caller != null && reply.status() < 400) {
            AUDIT.info(
                    "User {} from {}: {} {}{}",
                    LogText.quote(caller.name()),
                    remoteAddress.getHostString(),
                    route.method(),
                    LogText.quote(rawPath),
                    details.isEmpty() ? "" : " " + LogText.quote(String.join("; ", details)));
        }
        try {
            return reply.serialized();
        } catch (RuntimeException | StackOverflowError unwritable) {
            return replyTo(unwritable).serialized();
        }
    }

    private Reply replyTo(Throwable failure) {
        HttpError error = HttpError.of(failure);
        if (error == null) {
            LOG.error("{} failed", route, failure);
            return new HttpError(500, "internal_error", "the broker's log has the cause").reply();
        }
        if (error.status() != 401) {
            return error.reply();
        }
        // The console must tell a refusal from an expired session, and a challenge would open the browser's login.
        if (headers.containsKey(CrossSiteCheck.CONSOLE_HEADER)) {
            return error.reply().withStatus(error.isRefusal() ? 403 : 401);
        }
        return error.reply().withHeader("WWW-Authenticate", "Basic realm=\"Waypost\", charset=\"UTF-8\"");
    }
}
