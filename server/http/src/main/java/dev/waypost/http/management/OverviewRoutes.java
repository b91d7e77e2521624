package dev.waypost.http.management;

import static dev.waypost.http.management.Management.CLUSTER;
import static dev.waypost.http.management.Management.leader;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static dev.waypost.http.route.Access.MONITORING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.broker.Version;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.view.ConnectionView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.Rates;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The broker as a whole: its versions and its totals. */
final class OverviewRoutes {
    private final Desk desk;
    private final Supplier<Rates> rates;
    private final Supplier<List<Listener>> listeners;

    OverviewRoutes(Desk desk, Supplier<Rates> rates, Supplier<List<Listener>> listeners) {
        this.desk = desk;
        this.rates = rates;
        this.listeners = listeners;
    }

    List<Route> routes() {
        return List.of(
                one("/api/overview", MANAGEMENT, "Versions, totals and rates").to(this::overview),
                one("/api/cluster-name", MANAGEMENT, "The cluster's name")
                        .to(call -> completedFuture(Reply.json(Json.object().put("name", CLUSTER)))),
                one("/api/version", MANAGEMENT, "The release of RabbitMQ that is followed")
                        .to(call -> completedFuture(Reply.json(TextNode.valueOf(Version.RABBITMQ)))));
    }

    private CompletableFuture<Reply> overview(Call call) {
        Caller caller = call.caller();
        return desk.hosts(caller::maySee)
                .thenCombine(desk.queues(caller::maySee), Totals::new)
                .thenCombine(desk.connections(), (totals, all) -> {
                    List<ConnectionView> connections = all.stream()
                            .filter(connection -> Clients.isVisible(connection, caller))
                            .toList();
                    Shape<Totals> shape = new Shape<Totals>()
                            .text("product_name", same -> "Waypost")
                            .text("product_version", same -> Version.CURRENT)
                            .text("rabbitmq_version", same -> Version.RABBITMQ)
                            .text("management_version", same -> Version.RABBITMQ)
                            .text("cluster_name", same -> CLUSTER)
                            .text("node", same -> leader(desk))
                            .text("rates_mode", same -> "basic")
                            .json(
                                    "exchange_types",
                                    same -> Json.array(
                                            List.of(ExchangeType.values()),
                                            type -> Json.object()
                                                    .put("name", type.toString())
                                                    .put("enabled", true)))
                            .json("message_stats", same -> MessageStats.of(totals.hosts(), rates.get()))
                            .json("queue_totals", Totals.SHAPE::render)
                            .json("object_totals", same -> objectTotals(totals, connections))
                            .flag("disk_free_alarm", same -> desk.backstage().hasDiskAlarm());
                    return Listing.one(
                            call.query(),
                            caller.is(MONITORING)
                                    ? shape.json(
                                            "listeners",
                                            same -> Json.array(listeners.get(), each -> each.json(leader(desk))))
                                    : shape,
                            totals);
                });
    }

    private static ObjectNode objectTotals(Totals totals, List<ConnectionView> connections) {
        return Json.object()
                .put("connections", connections.size())
                .put("channels", Clients.channels(connections).size())
                .put("consumers", totals.sum(QueueView::consumers))
                .put(
                        "exchanges",
                        totals.hosts().stream().mapToLong(HostView::exchanges).sum())
                .put("queues", totals.queues().size());
    }
}
