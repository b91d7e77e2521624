package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A request that has matched a route, whether its client is on this node or on another. */
public final class RouteCall implements ApiCall {
    private static final Logger LOG = LoggerFactory.getLogger(RouteCall.class);
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.waypost.audit");

    private final HttpRoute route;
    private final RequestHead head;
    private final RequestMemory memory;
    private final CompletableFuture<Void> disconnected;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final List<String> details = new CopyOnWriteArrayList<>();
    private volatile @Nullable Caller caller;
    private volatile JsonNode findings = MissingNode.getInstance();
    private volatile byte[] body = new byte[0];
    private @Nullable JsonInput json;

    public RouteCall(HttpRoute route, RequestHead head, WorkMemory memory, CompletableFuture<Void> disconnected) {
        this.route = route;
        this.head = head;
        this.memory = new RequestMemory(memory, route);
        this.disconnected = disconnected;
    }

    public HttpRoute route() {
        return route;
    }

    public RequestHead head() {
        return head;
    }

    public RequestMemory memory() {
        return memory;
    }

    /** Completes once the reply has been written, or has broken off. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    public void setCaller(Caller authorized) {
        caller = authorized;
        memory.setHost(requireNonNullElse(chargedHost(), ""));
    }

    /** The virtual host whose share of the budgets the request uses, if any. */
    public @Nullable String chargedHost() {
        String host = head.pathValues().get("vhost");
        Caller known = caller;
        return host != null && known != null && known.mayUse(host) ? host : null;
    }

    public void setFindings(JsonNode found) {
        findings = found;
    }

    public void setBody(byte[] received) {
        body = received;
    }

    /** Frees the body early, because this object lives until the client has read the reply. */
    public synchronized void releaseBody() {
        body = new byte[0];
        json = null;
    }

    /** The error that a client is given for a failure. Logs it if it is the server's fault. */
    public HttpError errorFor(Throwable failure) {
        HttpError error = HttpError.of(failure);
        if (error == null) {
            LOG.error("{} failed", route, failure);
            return new HttpError(500, "internal_error", "the broker's log has the cause");
        }
        return error;
    }

    @Override
    public String id() {
        return head.id();
    }

    @Override
    public Caller caller() {
        return requireNonNull(caller, "this route has no login");
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return head.client();
    }

    @Override
    public String path(String name) {
        return JsonInput.checkLength(
                requireNonNull(head.pathValues().get(name.equals(HttpRoute.REST) ? "*" : name), name),
                WireStrings.MAX_SHORT_BYTES,
                name);
    }

    @Override
    public JsonNode findings() {
        return findings;
    }

    @Override
    public JsonInput query() {
        ObjectNode values = Json.object();
        for (Map.Entry<String, String> parameter : head.queryValues()) {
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
    public void reserveMemory(long bytes) {
        memory.reserve(bytes);
    }

    @Override
    public Map<String, String> headers() {
        return head.headers();
    }

    @Override
    public CompletableFuture<Void> disconnected() {
        return disconnected;
    }

    @Override
    public void audit(String detail) {
        details.add(detail);
    }

    /** Checks the fields, runs the handler, writes the audit log, and serializes the reply. */
    CompletableFuture<Reply> run(Executor workers) {
        return completedFuture(this)
                .thenComposeAsync(RouteCall::checkAndHandle, workers)
                .thenApplyAsync(this::finish, workers);
    }

    private CompletableFuture<Reply> checkAndHandle() {
        route.pathParameters().forEach(this::path);
        if (!route.is(HttpRoute.Trait.LENIENT)) {
            query().rejectUnknown(route.query());
            if (!route.json().isEmpty()) {
                json().rejectUnknown(route.json());
            }
        }
        return route.handler().handle(this);
    }

    private Reply finish(Reply reply) {
        if (route.isAudited() && caller != null && reply.status() < 400) {
            AUDIT.info(
                    "User {} from {}: {} {}{}",
                    LogText.quote(caller().name()),
                    head.client().getHostString(),
                    route.method(),
                    LogText.quote(head.rawPath()),
                    details.isEmpty() ? "" : " " + LogText.quote(String.join("; ", details)));
        }
        Reply serialized = reply.serialized();
        if (serialized.body() instanceof Reply.Bytes bytes) {
            memory.requireAnswerFits(bytes.content().remaining());
        }
        return serialized;
    }
}
