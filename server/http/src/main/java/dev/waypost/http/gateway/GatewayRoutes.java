package dev.waypost.http.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.argument.RetryPolicy;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.NodeMessaging;
import dev.waypost.http.bridge.SerialThread;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonBody;
import dev.waypost.http.json.MessageJson;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Pull, ack and nack over HTTP. A user needs permissions on the queue, but no tag. */
public final class GatewayRoutes {
    private static final String QUEUE = "/api/gateway/{vhost}/queues/{name}/";
    private static final String AUTO_DELETE = "auto_delete";
    private static final String EXPIRY_WAITS = "expiry_waits";

    private static final ApiField<Integer> MAX = ApiField.integer(
                    "max", 1, 100, "The most messages; fewer come beyond 4 MiB")
            .orElse(1);
    private static final ApiField<Long> WAIT = ApiField.number(
                    "wait", 0, 60_000, "How many milliseconds to wait for the first message")
            .orElse(0L);
    private static final ApiField<Long> LEASE = ApiField.number(
                    "lease", 1, 43_200_000, "How many milliseconds there are to settle the messages")
            .orElse(30_000L);
    private static final ApiField<List<String>> RECEIPTS =
            ApiField.shortText("receipts", "As the pull gave them").list(1000).required();
    private static final ApiField<String> ERROR = ApiField.text(
                    "error", Integer.MAX_VALUE, "For the history, which keeps 2,048 bytes")
            .map((text, place) -> WireStrings.truncate(text, 2048))
            .orElse("");

    private final NodeMessaging node;
    private final EngineAccess engine;
    private final PullRegistry pulls;
    private final @Nullable SettlementRouter router;
    private final ApiField<Long> delay;

    public GatewayRoutes(NodeMessaging node, SerialThread thread) {
        this.node = node;
        this.engine = node.engine();
        this.pulls = new PullRegistry(node, thread);
        this.router = node.cluster() == null ? null : new SettlementRouter(node.cluster(), pulls);
        Optional.ofNullable(router).ifPresent(SettlementRouter::serveOtherNodes);
        this.delay = ApiField.number(
                "delay_ms",
                0,
                engine.settings().engine().maxDelayMillis(),
                "When to deliver again; without it, as the queue's retry says");
    }

    public List<HttpRoute> routes() {
        return List.of(
                new GatewayPublishRoute(node).route(),
                onQueue("pull", "Waits for messages, and leases them")
                        .query(MAX, WAIT, LEASE)
                        .to(this::pull),
                onQueue("ack", "Removes leased messages").json(RECEIPTS).to(call -> settle(call, null, null)),
                onQueue("nack", "Returns leased messages as failed")
                        .json(RECEIPTS, ERROR, delay)
                        .to(call ->
                                settle(call, call.json().get(ERROR), call.json().find(delay))));
    }

    private HttpRoute.Builder onQueue(String action, String summary) {
        return HttpRoute.post(QUEUE + action, AccessLevel.USER, summary)
                .with(HttpRoute.Trait.UNAUDITED, HttpRoute.Trait.ON_NODE)
                .precheck(this::checkQueue);
    }

    private CompletableFuture<Reply> pull(ApiCall call) {
        Pull.Owner owner = ownerOf(call);
        Pull.Options options = new Pull.Options(
                call.query().get(MAX),
                call.query().get(WAIT),
                call.query().get(LEASE),
                call.findings().path(EXPIRY_WAITS).asBoolean(),
                originOf(call));
        if (call.findings().path(AUTO_DELETE).asBoolean()) {
            throw HttpError.badRequest(
                    "queue '%s' is auto-delete, so the end of a pull would delete it".formatted(owner.queue()));
        }
        return pulls.pull(owner, options, call.disconnected()).thenApplyAsync(this::replyOf, engine.workers());
    }

    private Reply replyOf(Pull.Lease lease) {
        Reply reply = Reply.json(Json.object()
                        .set("messages", Json.array(lease.deliveries(), delivery -> json(delivery, lease))))
                .serialized();
        lease.deliveries().forEach(delivery -> lease.release().accept(delivery.message()));
        return reply;
    }

    private CompletableFuture<Reply> settle(ApiCall call, @Nullable String error, @Nullable Long delayMillis) {
        List<String> receipts = call.json().get(RECEIPTS).stream().distinct().toList();
        Settlement settlement = new Settlement(ownerOf(call), receipts, error, delayMillis);
        return (router == null ? pulls.settle(settlement) : router.settle(settlement))
                .thenApply(stale -> Reply.json(Json.object()
                        .put("settled", receipts.size() - stale.size())
                        .set("stale", Json.texts(stale))));
    }

    /** The permission is checked first, so that a refusal does not reveal whether the queue exists. */
    private CompletableFuture<JsonNode> checkQueue(ApiCall call) {
        Pull.Owner owner = ownerOf(call);
        String host = owner.virtualHost();
        return engine.ask(admin -> {
            Permission permission = admin.accounts().findPermission(owner.user(), host);
            Objects.requireNonNullElseGet(permission, () -> Permission.none(owner.user(), host))
                    .requireOnQueue(AccessRight.READ, owner.queue());
            QueueView queue = admin.views().findQueue(host, owner.queue());
            if (queue == null) {
                throw Refusal.notFound(ResourceName.queue(owner.queue(), host));
            }
            return Json.object()
                    .put(AUTO_DELETE, queue.declaration().autoDelete())
                    .put(
                            EXPIRY_WAITS,
                            queue.settings().retry().delayedFailures() != RetryPolicy.DelayedFailures.FAILED);
        });
    }

    private static Pull.Owner ownerOf(ApiCall call) {
        return new Pull.Owner(call.caller().name(), call.virtualHost(), call.path("name"));
    }

    private static ConnectionOrigin originOf(ApiCall call) {
        return ConnectionOrigin.inProcess(
                "HTTP", "gateway client at " + call.remoteAddress().getHostString());
    }

    private ObjectNode json(Event.Delivered delivery, Pull.Lease lease) {
        Message message = delivery.message();
        JsonBody body = JsonBody.of(message.inlineBody());
        FieldTable headers = message.headers().without(Event.RECEIPT_HEADER);
        return Json.object()
                .put("receipt", pulls.receiptOf(delivery))
                .put("lease_ends_at", Json.time(lease.endsAtMillis()))
                .put("exchange", message.exchange())
                .put("routing_key", message.routingKey())
                .put("redelivered", delivery.redelivered())
                .putPOJO("body", body)
                .put("body_encoding", body.encoding())
                .set("properties", MessageJson.json(message.properties().withHeaders(headers)));
    }
}
