package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.field.Printable;
import dev.waypost.engine.field.Wire;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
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
final class ServedCall implements Call {
    private static final Logger LOG = LoggerFactory.getLogger(ServedCall.class);
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.waypost.audit");

    private final Route route;
    private final WebServer.Shared shared;
    private final String rawPath;
    private final InetSocketAddress remoteAddress;
    private final Map<String, String> pathValues;
    private final List<Map.Entry<String, String>> queryValues;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> details = new CopyOnWriteArrayList<>();
    private final Executor eventLoop;
    private final HttpSocket socket;
    private final RequestBody requestBody;
    private final Response response;
    private @Nullable Caller caller;
    private byte[] body = new byte[0];
    private @Nullable Input json;

    ServedCall(Route route, RoutingContext context, WebServer.Shared shared) {
        HttpServerRequest request = context.request();
        Context loop = shared.threads().vertx().getOrCreateContext();

        this.route = route;
        this.shared = shared;
        rawPath = request.path();
        remoteAddress = shared.connections().clientOf(request.connection());
        pathValues = Map.copyOf(context.pathParams());
        queryValues = context.queryParams().entries();
        request.headers().forEach((name, value) -> headers.merge(name, value, (first, next) -> first + ", " + next));
        eventLoop = task -> loop.runOnContext(nothing -> task.run());
        socket = HttpSocket.of(request.connection());
        response = new Response(request, shared);
        requestBody = new RequestBody(request, route, shared, eventLoop, response.gone());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in a reply.
    void begin() {
        Executor workers = shared.threads().workers();
        CompletableFuture.completedFuture(this)
                .thenComposeAsync(ServedCall::admit, workers)
                .thenComposeAsync(admitted -> requestBody.read(), eventLoop)
                .thenComposeAsync(this::handle, workers)
                .handleAsync(this::conclude, workers)
                .whenComplete((reply, stopped) -> forgetBody())
                .thenAcceptAsync(
                        reply -> {
                            requestBody.release();
                            response.send(reply);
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
        return Input.within(
                requireNonNull(pathValues.get(name.equals(Route.REST) ? "*" : name), name), Wire.MAX_SHORT_BYTES, name);
    }

    @Override
    public Input query() {
        ObjectNode values = Json.object();
        for (Map.Entry<String, String> parameter : queryValues) {
            // A form also sends its empty fields, so those are dropped. But a bare if-empty on a DELETE must not be.
            if ((!parameter.getValue().isEmpty() || route.method().equals("DELETE"))
                    && values.replace(parameter.getKey(), TextNode.valueOf(parameter.getValue())) != null) {
                throw BadInput.at(parameter.getKey(), "is given twice");
            }
        }
        return Input.of(values, "");
    }

    @Override
    public synchronized Input json() {
        if (json == null) {
            json = Input.of(Json.parse(body), "");
        }
        return json;
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public Map<String, String> headers() {
        return Collections.unmodifiableMap(headers);
    }

    @Override
    public CompletableFuture<Void> gone() {
        return response.gone();
    }

    @Override
    public void audit(String detail) {
        details.add(detail);
    }

    private CompletableFuture<?> admit() {
        CrossSite.check(route, headers);
        return route.access() == Access.ANYONE
                ? completedFuture(this)
                : shared.gate().admit(route, this).thenAccept(this::serve);
    }

    private void serve(Caller admitted) {
        caller = admitted;
        String host = pathValues.get("vhost");
        socket.use(host != null && admitted.mayUse(host) ? host : null);
    }

    /** Frees the body early, because the call object lives until the client has read the reply. */
    private synchronized void forgetBody() {
        body = new byte[0];
        json = null;
        requestBody.closeAccount();
    }

    private CompletableFuture<Reply> handle(byte[] received) {
        body = received;
        route.pathParameters().forEach(this::path);
        if (!route.is(Route.Trait.LENIENT)) {
            query().only(route.query());
            if (!route.json().isEmpty()) {
                json().only(route.json());
            }
        }
        return route.handler().handle(this);
    }

    private Reply conclude(Reply reply, @Nullable Throwable failure) {
        if (failure != null) {
            return replyTo(failure).serialized();
        }
        if (route.isAudited() && caller != null && reply.status() < 400) {
            AUDIT.info(
                    "User {} from {}: {} {}{}",
                    Printable.quote(caller.name()),
                    remoteAddress.getHostString(),
                    route.method(),
                    Printable.quote(rawPath),
                    details.isEmpty() ? "" : " " + Printable.quote(String.join("; ", details)));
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
        if (headers.containsKey(CrossSite.CONSOLE_HEADER)) {
            return error.reply().withStatus(error.isRefusal() ? 403 : 401);
        }
        return error.reply().withHeader("WWW-Authenticate", "Basic realm=\"Waypost\", charset=\"UTF-8\"");
    }
}
