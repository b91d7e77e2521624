package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.deleted;
import static dev.waypost.http.management.ManagementApi.leader;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.named;
import static dev.waypost.http.management.ManagementApi.put;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.resource.VhostDefinition;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Lists, creates and deletes virtual hosts. */
final class VirtualHostRoutes {
    private final EngineAccess engine;
    private final JsonShape<MessageTotals> shape;

    VirtualHostRoutes(EngineAccess engine, Supplier<RateSnapshot> rates) {
        this.engine = engine;
        shape = MessageTotals.SHAPE
                .text("name", totals -> host(totals).name())
                .text("description", totals -> host(totals).metadata().description())
                .json("tags", totals -> Json.texts(host(totals).metadata().tags()))
                .json(
                        "default_queue_type",
                        totals -> VhostDefinition.metadata(host(totals)).get("default_queue_type"))
                .json("metadata", totals -> VhostDefinition.metadata(host(totals)))
                .flag("tracing", totals -> false)
                .json("cluster_state", totals -> Json.object().put(leader(engine), "running"))
                .json("message_stats", totals -> MessageStats.of(totals.hosts(), rates.get()));
    }

    List<HttpRoute> routes() {
        return List.of(
                list("/api/vhosts", MANAGEMENT, "Virtual hosts")
                        .to(call -> ListQuery.list(call, shape, totals(call.caller()::maySee))),
                single("/api/vhosts/{vhost}", ADMINISTRATOR, "A virtual host")
                        .to(call -> totals(call.virtualHost()::equals)
                                .thenApply(hosts ->
                                        named(hosts, totals -> host(totals).name(), "vhost", call.virtualHost()))
                                .thenApply(host -> ListQuery.answerOne(call.query(), shape, host))),
                put(
                                "/api/vhosts/{vhost}",
                                ADMINISTRATOR,
                                "Changes a virtual host, or creates it with full permissions for the caller")
                        .json(VhostDefinition.FIELDS)
                        .with(HttpRoute.Trait.MISSING_VHOST)
                        .to(this::create),
                delete("/api/vhosts/{vhost}", ADMINISTRATOR, "Deletes a virtual host and all that it holds")
                        .query(ManagementApi.IF_AT_MOST)
                        .to(this::remove));
    }

    /** Each of the totals here is of one virtual host. */
    private static HostView host(MessageTotals totals) {
        return totals.hosts().get(0);
    }

    private CompletableFuture<List<MessageTotals>> totals(Predicate<String> which) {
        return engine.hosts(which).thenCombine(engine.queues(which), (hosts, queues) -> {
            Map<String, List<QueueView>> byHost = queues.stream().collect(Collectors.groupingBy(QueueView::host));
            return hosts.stream()
                    .map(host -> new MessageTotals(List.of(host), byHost.getOrDefault(host.name(), List.of())))
                    .toList();
        });
    }

    private CompletableFuture<Reply> create(ApiCall call) {
        VhostDefinition host = VhostDefinition.read(call.virtualHost(), call.json());
        if (host.asksForStreams()) {
            throw BadInput.at("default_queue_type", "cannot be stream: streams are not supported");
        }
        return engine.ask(admin -> Precondition.of(call, "vhost", call.virtualHost())
                .save(
                        admin.hosts().exists(call.virtualHost()),
                        () -> host.save(admin, call.caller().name())));
    }

    private CompletableFuture<Reply> remove(ApiCall call) {
        String name = call.virtualHost();
        long maxMessages = call.query().get(ManagementApi.IF_AT_MOST);
        boolean isLimited = call.query().has(ManagementApi.IF_AT_MOST);
        Function<AdminApi, Long> count =
                admin -> isLimited && admin.hosts().exists(name) ? admin.views().messageCount(name) : 0;
        return engine.askEach(count)
                .thenCompose(counts -> engine.ask(admin -> {
                    // This shard counts again, in the same step as the deletion.
                    long elsewhere =
                            counts.stream().skip(1).mapToLong(Long::longValue).sum();
                    Refusal.requireAtMost(maxMessages, count.apply(admin) + elsewhere, "vhost '" + name + "'");
                    return admin.hosts().delete(name);
                }))
                .thenApply(existed -> deleted(existed, "vhost", name));
    }
}
