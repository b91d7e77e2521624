package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.deleted;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.leader;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.put;
import static dev.waypost.http.route.Access.ADMINISTRATOR;
import static dev.waypost.http.route.Access.MANAGEMENT;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.declare.QueueRequests;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.HostForm;
import dev.waypost.http.json.BadInput;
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
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Lists, creates and deletes virtual hosts. */
final class HostRoutes {
    private final Desk desk;
    private final Shape<Totals> shape;

    HostRoutes(Desk desk, Supplier<Rates> rates) {
        this.desk = desk;
        shape = Totals.SHAPE
                .text("name", totals -> totals.hosts().get(0).name())
                .text("description", totals -> totals.hosts().get(0).profile().description())
                .json(
                        "tags",
                        totals -> Json.texts(totals.hosts().get(0).profile().tags()))
                .json(
                        "default_queue_type",
                        totals -> HostForm.metadata(totals.hosts().get(0)).get("default_queue_type"))
                .json("metadata", totals -> HostForm.metadata(totals.hosts().get(0)))
                .flag("tracing", totals -> false)
                .json("cluster_state", totals -> Json.object().put(leader(desk), "running"))
                .json("message_stats", totals -> MessageStats.of(totals.hosts(), rates.get()));
    }

    List<Route> routes() {
        return List.of(
                list("/api/vhosts", MANAGEMENT, "Virtual hosts")
                        .to(call -> totals(call.caller()::maySee)
                                .thenApply(hosts -> Listing.of(call.query(), shape, hosts))),
                one("/api/vhosts/{vhost}", ADMINISTRATOR, "A virtual host")
                        .to(call -> totals(call.virtualHost()::equals)
                                .thenApply(hosts -> Listing.one(
                                        call.query(),
                                        shape,
                                        found(hosts.isEmpty() ? null : hosts.get(0), "vhost", call.virtualHost())))),
                put(
                                "/api/vhosts/{vhost}",
                                ADMINISTRATOR,
                                "Changes a virtual host, or creates it with full permissions for the caller")
                        .json(HostForm.FIELDS)
                        .with(Route.Trait.MISSING_VHOST)
                        .to(this::create),
                delete("/api/vhosts/{vhost}", ADMINISTRATOR, "Deletes a virtual host and all that it holds")
                        .query(Management.IF_AT_MOST)
                        .to(this::remove));
    }

    private CompletableFuture<List<Totals>> totals(Predicate<String> which) {
        return desk.hosts(which).thenCombine(desk.queues(which), (hosts, queues) -> {
            Map<String, List<QueueView>> byHost = queues.stream().collect(Collectors.groupingBy(QueueView::host));
            return hosts.stream()
                    .map(host -> new Totals(List.of(host), byHost.getOrDefault(host.name(), List.of())))
                    .toList();
        });
    }

    private CompletableFuture<Reply> create(Call call) {
        HostForm host = HostForm.read(call.virtualHost(), call.json());
        if (host.asksForStreams()) {
            throw BadInput.at("default_queue_type", "cannot be stream: streams are not supported");
        }
        return desk.ask(office -> Precondition.of(call, "vhost", call.virtualHost())
                .save(
                        office.hosts().exists(call.virtualHost()),
                        () -> host.saveIn(office, call.caller().name())));
    }

    private CompletableFuture<Reply> remove(Call call) {
        String name = call.virtualHost();
        long maxMessages = call.query().get(Management.IF_AT_MOST);
        return desk.ask(office -> {
                    if (call.query().has(Management.IF_AT_MOST)
                            && office.hosts().exists(name)) {
                        QueueRequests.requireAtMost(maxMessages, messagesIn(name, office), "vhost '" + name + "'");
                    }
                    return office.hosts().delete(name);
                })
                .thenApply(existed -> deleted(existed, "vhost", name));
    }

    private static long messagesIn(String name, Office office) {
        HostView host = office.views().host(name);
        return host.delayed()
                + host.prepared()
                + host.undecided()
                + office.queues().in(name).stream()
                        .mapToLong(QueueRequests::messagesIn)
                        .sum();
    }
}
