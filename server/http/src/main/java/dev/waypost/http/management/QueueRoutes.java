package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.leader;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.put;
import static dev.waypost.http.route.Access.MANAGEMENT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.Declarations;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.Rates;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Lists, declares, purges and deletes queues. */
final class QueueRoutes {
    private static final String ONE = "/api/queues/{vhost}/{name}";
    private static final Field<Boolean> IF_UNUSED =
            Field.flag("if-unused", "Only if it has no consumers").orElse(false);
    private static final Field<Boolean> IF_EMPTY =
            Field.flag("if-empty", "Only if it has no messages").orElse(false);

    private static final Field<Boolean> REPORT = Field.flag(
                    "report", "Answer with how many waiting messages were dropped")
            .orElse(false);

    private final Desk desk;
    private final Shape<QueueView> shape;

    QueueRoutes(Desk desk, Supplier<Rates> rates) {
        this.desk = desk;
        shape = Declarations.QUEUE
                .flag("exclusive", queue -> queue.declaration().exclusive())
                .text("type", queue -> Declarations.typeOf(queue.declaration()))
                .text("node", queue -> leader(desk))
                .text("state", queue -> "running")
                .text(
                        "policy",
                        queue -> queue.policy() == null ? null : queue.policy().name())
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

    static CompletableFuture<QueueView> require(Desk desk, Call call) {
        String name = call.path("name");
        return desk.ask(office -> found(office.views().findQueue(call.virtualHost(), name), "queue", name));
    }

    List<Route> routes() {
        return List.of(
                list("/api/queues", MANAGEMENT, "All queues").to(call -> listed(call, call.caller()::mayList)),
                list("/api/queues/{vhost}", MANAGEMENT, "The queues of a virtual host")
                        .to(call -> listed(call, call.virtualHost()::equals)),
                one(ONE, MANAGEMENT, "A queue, its consumers, and who else holds its messages")
                        .to(this::show),
                put(ONE, MANAGEMENT, "Declares a queue")
                        .json(Declarations.QUEUE_FIELDS)
                        .to(this::declare),
                delete(ONE, MANAGEMENT, "Deletes a queue")
                        .query(IF_UNUSED, IF_EMPTY, Management.IF_AT_MOST, REPORT)
                        .to(call -> remove(
                                call,
                                new Request.DeleteQueue(
                                        call.path("name"),
                                        call.query().get(IF_UNUSED),
                                        call.query().get(IF_EMPTY),
                                        call.query().get(Management.IF_AT_MOST)))),
                delete(ONE + "/contents", MANAGEMENT, "Purges a queue")
                        .query(Management.IF_AT_MOST, REPORT)
                        .to(call -> remove(
                                call,
                                new Request.PurgeQueue(
                                        call.path("name"), call.query().get(Management.IF_AT_MOST)))));
    }

    private CompletableFuture<Reply> listed(Call call, Predicate<String> hosts) {
        return desk.queues(hosts).thenApply(queues -> Listing.of(call.query(), shape, queues));
    }

    private CompletableFuture<Reply> show(Call call) {
        return require(desk, call).thenCombine(desk.connections(), (queue, connections) -> {
            List<Clients.Consumer> consumers = Clients.consumers(connections).stream()
                    .filter(consumer -> consumer.isOf(queue))
                    .toList();
            return Listing.one(
                    call.query(),
                    shape.json(
                                    "consumer_details",
                                    same -> Json.array(consumers, Clients.consumerOn(leader(desk))::render))
                            .json("holder_details", same -> Clients.holdersOf(queue, connections)),
                    queue);
        });
    }

    private CompletableFuture<Reply> declare(Call call) {
        QueueDeclaration queue = Declarations.queue(call.path("name"), call.json());
        return desk.ask(office -> office.views().findQueue(call.virtualHost(), queue.name()) != null)
                .thenCompose(exists -> Precondition.of(call, "queue", queue.name())
                        .request(
                                exists,
                                () -> desk.request(call, new Request.DeclareQueue(queue))
                                        .thenApply(done -> Reply.saved(!exists))));
    }

    private CompletableFuture<Reply> remove(Call call, Request request) {
        boolean report = call.query().get(REPORT);
        return require(desk, call)
                .thenCompose(queue -> desk.request(call, request))
                .thenApply(answer -> {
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
