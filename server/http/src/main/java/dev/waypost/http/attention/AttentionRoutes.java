package dev.waypost.http.attention;

import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.BrokerContext;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.management.AlarmRoutes;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lists the broker's problems for the console. It ranks every queue, so that a limit cannot hide the worst. */
public record AttentionRoutes(EngineAccess engine, Supplier<RateSnapshot> rates, WebhookSupervisor supervisor) {
    private static final ApiField<Integer> LIMIT =
            ApiField.integer("limit", 1, 1000, "How many of the worst to list").orElse(100);

    private static final JsonShape<Problem> SHAPE = new JsonShape<Problem>()
            .text("kind", problem -> Json.label(problem.kind()))
            .text("severity", problem -> problem.kind().severity())
            .text("vhost", Problem::host)
            .text("name", Problem::name)
            .number("messages", Problem::messages)
            .text("text", Problem::text)
            .text("alarm", problem -> Objects.toString(problem.alarmId(), null));

    public List<HttpRoute> routes() {
        return List.of(HttpRoute.get("/api/attention", MANAGEMENT, "What needs attention, the most harmful first")
                .query(LIMIT)
                .to(call -> {
                    int limit = call.query().get(LIMIT);
                    return takeSnapshot(call.caller())
                            .thenApply(snapshot -> reply(snapshot.problemsWorstFirst(), limit));
                }));
    }

    private static Reply reply(List<Problem> all, int limit) {
        int listed = Math.min(limit, all.size());
        ObjectNode json = Json.object().put("total", all.size());
        json.set("items", Json.array(all.subList(0, listed), SHAPE::render));
        ObjectNode more = json.putObject("more");
        all.stream()
                .skip(listed)
                .map(problem -> Json.label(problem.kind()))
                .forEach(kind -> more.put(kind, more.path(kind).asInt() + 1));
        return Reply.json(json);
    }

    private CompletableFuture<HealthSnapshot> takeSnapshot(Caller caller) {
        BrokerContext broker = engine.context();
        CompletableFuture<List<HostView>> hosts = engine.hosts(caller::maySee);
        CompletableFuture<List<ExchangeView>> exchanges = hosts.thenCompose(seen -> engine.exchanges(caller::mayList));
        CompletableFuture<List<QueueView>> queues = engine.queues(caller::mayList);
        CompletableFuture<List<Alarm>> alarms = AlarmRoutes.visible(engine, caller);
        CompletableFuture<List<Webhook>> webhooks = engine.webhooks(webhook -> caller.mayList(webhook.host()));
        return CompletableFuture.allOf(exchanges, queues, alarms, webhooks)
                .thenApply(all -> new HealthSnapshot(
                        System.currentTimeMillis(),
                        broker.resourceAlarms().all(),
                        broker.membership().view(),
                        alarms.join(),
                        hosts.join(),
                        queues.join(),
                        exchanges.join(),
                        webhooks.join(),
                        supervisor.statuses(),
                        caller.is(AccessLevel.ADMINISTRATOR),
                        rates.get()));
    }
}
