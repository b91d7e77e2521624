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
import dev.waypost.engine.api.view.AlarmKind;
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
                .thenCombine(
                        engine.connections(),
                        (totals, all) -> ListQuery.answerOne(call.query(), shape(caller, all), totals));
    }

    private JsonShape<MessageTotals> shape(Caller caller, List<ConnectionView> all) {
        List<ConnectionView> connections = all.stream()
                .filter(connection -> ClientJson.isVisible(connection, caller))
                .toList();
        JsonShape<MessageTotals> shape = new JsonShape<MessageTotals>()
                .text("product_name", totals -> "Waypost")
                .text("product_version", totals -> Version.CURRENT)
                .text("rabbitmq_version", totals -> Version.RABBITMQ)
                .text("management_version", totals -> Version.RABBITMQ)
                .text("cluster_name", totals -> CLUSTER)
                .text("node", totals -> leader(engine))
                .text("rates_mode", totals -> "basic")
                .json("exchange_types", totals -> Json.array(List.of(ExchangeType.values()), OverviewRoutes::json))
                .json("message_stats", totals -> MessageStats.of(totals.hosts(), rates.get()))
                .json("queue_totals", MessageTotals.SHAPE::render)
                .json("object_totals", totals -> objectTotals(totals, connections))
                .flag(
                        "disk_free_alarm",
                        totals -> engine.context().resourceAlarms().isRaised(AlarmKind.LOW_DISK));
        return caller.is(MONITORING)
                ? shape.json("listeners", totals -> Json.array(listeners.get(), each -> each.json(leader(engine))))
                : shape;
    }

    private static ObjectNode json(ExchangeType type) {
        return Json.object().put("name", type.toString()).put("enabled", true);
    }

    private static ObjectNode objectTotals(MessageTotals totals, List<ConnectionView> connections) {
        return Json.object()
                .put("connections", connections.size())
                .put("channels", ClientJson.channels(connections).size())
                .put("consumers", totals.sum(QueueView::consumers))
                .put("exchanges", totals.sumOfHosts(HostView::exchanges))
                .put("queues", totals.queues().size());
    }
}
