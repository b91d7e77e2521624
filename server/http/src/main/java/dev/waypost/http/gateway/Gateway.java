package dev.waypost.http.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.Right;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Origin;
import dev.waypost.engine.dispatch.Receipts;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.setting.RetryPolicy;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.consumer.LocalConsumer;
import dev.waypost.http.consumer.SerialThread;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonBody;
import dev.waypost.http.json.Messages;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Pull, ack and nack over HTTP. A user needs permissions on the queue, but no tag. */
public final class Gateway {
    private static final String QUEUE = "/api/gateway/{vhost}/queues/{name}/";

    private static final Field<Integer> MAX = Field.integer("max", 1, 100, "The most messages; fewer come beyond 4 MiB")
            .orElse(1);
    private static final Field<Long> WAIT = Field.number(
                    "wait", 0, 60_000, "How many milliseconds to wait for the first message")
            .orElse(0L);
    private static final Field<Long> LEASE = Field.number(
                    "lease", 1, 43_200_000, "How many milliseconds there are to settle the messages")
            .orElse(30_000L);
    private static final Field<List<String>> RECEIPTS =
            Field.shortText("receipts", "As the pull gave them").list(1000).required();
    private static final Field<String> ERROR = Field.text(
                    "error", Integer.MAX_VALUE, "For the history, which keeps 2,048 bytes")
            .map((text, place) -> Wire.cut(text, 2048))
            .orElse("");

    private final Desk desk;
    private final Leases leases;
    private final Field<Long> delay;

    public Gateway(Desk desk, SerialThread thread) {
        this.desk = desk;
        this.leases = new Leases(desk.backstage(), thread);
        this.delay = Field.number(
                "delay_ms",
                0,
                desk.backstage().settings().engine().maxDelayMillis(),
                "When to deliver again; without it, as the queue's retry says");
    }

    public List<Route> routes() {
        return List.of(
                new Publishing(desk).route(),
                onQueue("pull", "Waits for messages, and leases them")
                        .query(MAX, WAIT, LEASE)
                        .to(this::pull),
                onQueue("ack", "Removes leased messages").json(RECEIPTS).to(call -> settle(call, Pull::ack)),
                onQueue("nack", "Returns leased messages as failed")
                        .json(RECEIPTS, ERROR, delay)
                        .to(this::nack));
    }

    private static Route.Builder onQueue(String action, String summary) {
        return Route.post(QUEUE + action, Access.USER, summary).with(Route.Trait.UNAUDITED);
    }

    private CompletableFuture<Reply> pull(Call call) {
        Pull.Claimant claimant = claimantOf(call);
        int max = call.query().get(MAX);
        long waitMillis = call.query().get(WAIT);
        long leaseMillis = call.query().get(LEASE);
        return readableQueue(claimant)
                .thenCompose(queue -> {
                    if (queue.declaration().autoDelete()) {
                        throw HttpError.badRequest("queue '%s' is auto-delete, so the end of a pull would delete it"
                                .formatted(queue.name()));
                    }
                    boolean expiryWaits = queue.settings().retry().waiting() != RetryPolicy.Waiting.FAILED;
                    return leases.pull(
                            claimant,
                            new Pull.Terms(max, waitMillis, leaseMillis, expiryWaits, originOf(call)),
                            call.gone());
                })
                .thenApplyAsync(Gateway::replyOf, desk.workers());
    }

    private static Reply replyOf(Pull.Lease lease) {
        Reply reply = Reply.json(Json.object()
                        .set("messages", Json.array(lease.deliveries(), delivery -> json(delivery, lease))))
                .serialized();
        lease.deliveries().forEach(delivery -> lease.release().accept(delivery.message()));
        return reply;
    }

    private CompletableFuture<Reply> nack(Call call) {
        String error = call.json().get(ERROR);
        Long delayMillis = call.json().find(delay);
        return settle(call, (pull, receipt) -> pull.nack(receipt, error, delayMillis));
    }

    private CompletableFuture<Reply> settle(Call call, BiFunction<Pull, String, CompletableFuture<?>> verdict) {
        Pull.Claimant claimant = claimantOf(call);
        Set<String> receipts = new LinkedHashSet<>(call.json().get(RECEIPTS));
        return readableQueue(claimant)
                .thenCompose(queue -> leases.settle(claimant, receipts, verdict))
                .thenApply(stale -> Reply.json(Json.object()
                        .put("settled", receipts.size() - stale.size())
                        .set("stale", Json.texts(stale))));
    }

    /** The permission is checked first, so that a refusal does not reveal whether the queue exists. */
    private CompletableFuture<QueueView> readableQueue(Pull.Claimant claimant) {
        String host = claimant.virtualHost();
        return desk.ask(office -> {
            Permission permission = office.accounts().findPermission(claimant.user(), host);
            Objects.requireNonNullElseGet(permission, () -> Permission.none(claimant.user(), host))
                    .requireOnQueue(Right.READ, claimant.queue());
            QueueView queue = office.views().findQueue(host, claimant.queue());
            if (queue == null) {
                throw Refusal.notFound(Resource.queue(claimant.queue(), host));
            }
            return queue;
        });
    }

    private static Pull.Claimant claimantOf(Call call) {
        return new Pull.Claimant(call.caller().name(), call.virtualHost(), call.path("name"));
    }

    private static Origin originOf(Call call) {
        return Origin.inProcess(
                "HTTP", "gateway client at " + call.remoteAddress().getHostString());
    }

    private static ObjectNode json(Event.Delivered delivery, Pull.Lease lease) {
        Message message = delivery.message();
        JsonBody body = JsonBody.of(message.inlineBody());
        return Json.object()
                .put("receipt", LocalConsumer.receiptOf(delivery))
                .put("lease_ends_at", Json.time(lease.endsAtMillis()))
                .put("exchange", message.exchange())
                .put("routing_key", message.routingKey())
                .put("redelivered", delivery.redelivered())
                .putPOJO("body", body)
                .put("body_encoding", body.encoding())
                .set(
                        "properties",
                        Messages.json(message.properties()
                                .withHeaders(message.headers().without(Receipts.HEADER))));
    }
}
