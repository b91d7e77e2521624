package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.CLUSTER;
import static dev.waypost.http.management.ManagementApi.leader;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static dev.waypost.http.route.AccessLevel.MONITORING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.broker.Version;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The broker as a whole: its versions and its totals. */
record OverviewRoutes(EngineAccess engine, Supplier<RateSnapshot> rates, Supplier<List<ListenerInfo>> listeners) {
    List<HttpRoute> routes() {
        return List.of(
                single("/api/overview", MANAGEMENT, "Versions, totals and rates")
                        .to(this::overview),
                single("/api/cluster-name", MANAGEMENT, "The cluster's name")
                        .to(call -> completedFuture(Reply.json(Json.object().put("name", CLUSTER)))),
                single("/api/version", MANAGEMENT, "The release of RabbitMQ that is followed")
                        .to(call -> completedFuture(Reply.json(TextNode.valueOf(Version.RABBITMQ)))));
    }

    private CompletableFuture<Reply> overview(ApiCall call) {
        Caller caller = call.caller();
        return engine.hosts(caller::maySee)
                .thenCombine(engine.queues(caller::maySee), MessageTotals::new)
                .thenCombine(engine.connections(), (totals, all) -> {
                    List<ConnectionView> connections = all.stream()
                            .filter(connection -> ClientJson.isVisible(connection, caller))
                            .toList();
                    JsonShape<MessageTotals> shape = new JsonShape<MessageTotals>()
                            .text("product_name", same -> "Waypost")
                            .text("product_version", same -> Version.CURRENT)
                            .text("rabbitmq_version", same -> Version.RABBITMQ)
                            .text("management_version", same -> Version.RABBITMQ)
                            .text("cluster_name", same -> CLUSTER)
                            .text("node", same -> leader(engine))
                            .text("rates_mode", same -> "basic")
                            .json(
                                    "exchange_types",
                                    same -> Json.array(
                                            List.of(ExchangeType.values()),
                                            type -> Json.object()
                                                    .put("name", type.toString())
                                                    .put("enabled", true)))
                            .json("message_stats", same -> MessageStats.of(totals.hosts(), rates.get()))
                            .json("queue_totals", MessageTotals.SHAPE::render)
                            .json("object_totals", same -> objectTotals(totals, connections))
                            .flag("disk_free_alarm", same -> engine.context().hasDiskAlarm());
                    return ListQuery.answerOne(
                            call.query(),
                            caller.is(MONITORING)
                                    ? shape.json(
                                            "listeners",
                                            same -> Json.array(listeners.get(), each -> each.json(leader(engine))))
                                    : shape,
                            totals);
                });
    }

    private static ObjectNode objectTotals(MessageTotals totals, List<ConnectionView> connections) {
        return Json.object()
                .put("connections", connections.size())
                .put("channels", ClientJson.channels(connections).size())
                .put("consumers", totals.sum(QueueView::consumers))
                .put(
                        "exchanges",
                        totals.hosts().stream().mapToLong(HostView::exchanges).sum())
                .put("queues", totals.queues().size());
    }
}
