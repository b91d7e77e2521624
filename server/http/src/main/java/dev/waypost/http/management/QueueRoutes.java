package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.leader;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.orNotFound;
import static dev.waypost.http.management.ManagementApi.put;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.resource.DeclarationJson;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lists, declares, purges and deletes queues. */
final class QueueRoutes {
    private static final String ONE = "/api/queues/{vhost}/{name}";
    private static final ApiField<Boolean> IF_UNUSED = ApiField.flag("if-unused", "Only if it has no consumers");
    private static final ApiField<Boolean> IF_EMPTY = ApiField.flag("if-empty", "Only if it has no messages");

    private static final ApiField<Boolean> REPORT =
            ApiField.flag("report", "Answer with how many waiting messages were dropped");

    private final EngineAccess engine;
    private final JsonShape<QueueView> shape;

    QueueRoutes(EngineAccess engine, Supplier<RateSnapshot> rates) {
        this.engine = engine;
        shape = DeclarationJson.QUEUE
                .flag("exclusive", queue -> queue.declaration().exclusive())
                .text("type", queue -> DeclarationJson.typeOf(queue.declaration()))
                .text("node", queue -> leader(engine))
                .number("shard", QueueView::shard)
                .json("move", MoveRoutes::moveOf)
                .text("leader", queue -> leader(engine))
                .json(
                        "members",
                        queue -> Json.texts(ClusterRoutes.replicas(
                                engine.context().membership().view())))
                .text("state", queue -> "running")
                .text("policy", queue -> PolicyJson.nameOf(queue.policy()))
                .table(
                        "effective_policy_definition",
                        queue -> queue.policy() == null
                                ? FieldTable.EMPTY
                                : queue.policy().definition())
                .number("consumers", QueueView::consumers)
                .number("messages", QueueView::messages)
                .number("messages_ready", QueueView::ready)
                .number("messages_unacknowledged", QueueView::unacked)
                .number("messages_delayed", QueueView::delayed)
                .number("messages_retrying", QueueView::retrying)
                .number("messages_blocked", QueueView::blocked)
                .number("messages_dead", QueueView::deadLetters)
                .number("message_bytes_ready", QueueView::queuedBytes)
                .number("blocked_keys", QueueView::blockedKeys)
                .json("dead_queue", QueueRoutes::deadQueue)
                .json("oldest_message_age_ms", QueueRoutes::oldestAge)
                .json("message_stats", queue -> MessageStats.of(queue, rates.get()));
    }

    private CompletableFuture<QueueView> require(ApiCall call) {
        String name = call.path("name");
        return engine.queue(call.virtualHost(), name).thenApply(found -> orNotFound(found.orElse(null), "queue", name));
    }

    List<HttpRoute> routes() {
        return List.of(
                list("/api/queues", MANAGEMENT, "All queues")
                        .to(call -> ListQuery.list(call, shape, engine.queues(call.caller()::mayList))),
                list("/api/queues/{vhost}", MANAGEMENT, "The queues of a virtual host")
                        .to(call -> ListQuery.list(call, shape, engine.queues(call.virtualHost()::equals))),
                single(ONE, MANAGEMENT, "A queue, its consumers, and who else holds its messages")
                        .to(this::show),
                put(ONE, MANAGEMENT, "Declares a queue")
                        .json(DeclarationJson.QUEUE_FIELDS)
                        .to(this::declare),
                delete(ONE, MANAGEMENT, "Deletes a queue")
                        .query(IF_UNUSED, IF_EMPTY, ManagementApi.IF_AT_MOST, REPORT)
                        .to(this::deleteQueue),
                delete(ONE + "/contents", MANAGEMENT, "Purges a queue")
                        .query(ManagementApi.IF_AT_MOST, REPORT)
                        .to(call -> remove(call, new Request.PurgeQueue(call.path("name"), atMost(call)))));
    }

    private CompletableFuture<Reply> show(ApiCall call) {
        return require(call).thenCombine(engine.connections(), (queue, connections) -> {
            List<ClientJson.Consumer> consumers = ClientJson.consumers(connections).stream()
                    .filter(consumer -> consumer.isOf(queue))
                    .toList();
            JsonShape<ClientJson.Consumer> ofConsumer = ClientJson.consumerShape(leader(engine));
            JsonShape<QueueView> detailed = shape.json(
                            "consumer_details", same -> Json.array(consumers, ofConsumer::render))
                    .json("holder_details", same -> ClientJson.holdersOf(queue, connections));
            return ListQuery.answerOne(call.query(), detailed, queue);
        });
    }

    private CompletableFuture<Reply> declare(ApiCall call) {
        QueueDeclaration queue = DeclarationJson.queue(call.path("name"), call.json());
        Request request = new Request.DeclareQueue(queue);
        return engine.ask(admin -> admin.views().findQueue(call.virtualHost(), queue.name()) != null)
                .thenCompose(exists -> Precondition.of(call, "queue", queue.name())
                        .saveAsync(exists, () -> engine.request(call, request), Reply.saved(!exists)));
    }

    private CompletableFuture<Reply> deleteQueue(ApiCall call) {
        JsonInput query = call.query();
        return remove(
                call,
                new Request.DeleteQueue(call.path("name"), query.get(IF_UNUSED), query.get(IF_EMPTY), atMost(call)));
    }

    private static long atMost(ApiCall call) {
        return call.query().get(ManagementApi.IF_AT_MOST);
    }

    private CompletableFuture<Reply> remove(ApiCall call, Request request) {
        boolean report = call.query().get(REPORT);
        return require(call).thenCompose(queue -> engine.request(call, request)).thenApply(answer -> {
            long removed = ((Event.Removed) answer).count();
            call.audit(removed + " messages removed");
            return report ? Reply.json(Json.object().put("messages", removed)) : Reply.NO_CONTENT;
        });
    }

    private static JsonNode deadQueue(QueueView queue) {
        QueueView.DeadQueue dead = queue.deadQueue();
        return dead == null
                ? NullNode.getInstance()
                : Json.object().put("name", dead.name()).put("messages", dead.messages());
    }

    private static JsonNode oldestAge(QueueView queue) {
        Long enteredAtMillis = queue.oldestEnteredAtMillis();
        return enteredAtMillis == null
                ? NullNode.getInstance()
                : LongNode.valueOf(Math.max(0, System.currentTimeMillis() - enteredAtMillis));
    }
}
