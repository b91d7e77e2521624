package dev.waypost.http.attention;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.Backstage;
import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.management.AlarmRoutes;
import dev.waypost.http.rates.Rates;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import dev.waypost.http.webhook.Couriers;
import dev.waypost.http.webhook.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lists the broker's problems for the console. It ranks every queue, so that a limit cannot hide the worst. */
public final class AttentionRoutes {
    private static final Field<Integer> LIMIT =
            Field.integer("limit", 1, 1000, "How many of the worst to list").orElse(100);

    private static final Shape<Concern> SHAPE = new Shape<Concern>()
            .text("kind", concern -> concern.kind().label())
            .text("severity", concern -> concern.kind().severity())
            .text("vhost", Concern::host)
            .text("name", Concern::name)
            .number("messages", Concern::messages)
            .text("text", Concern::text)
            .text("alarm", concern -> Objects.toString(concern.alarmId(), null));

    private final Desk desk;
    private final Supplier<Rates> rates;
    private final Couriers couriers;

    public AttentionRoutes(Desk desk, Supplier<Rates> rates, Couriers couriers) {
        this.desk = desk;
        this.rates = rates;
        this.couriers = couriers;
    }

    public List<Route> routes() {
        return List.of(Route.get("/api/attention", Access.MANAGEMENT, "What needs attention, the most harmful first")
                .query(LIMIT)
                .to(call -> {
                    int limit = call.query().get(LIMIT);
                    return survey(call.caller()).thenApply(survey -> reply(survey.worstFirst(), limit));
                }));
    }

    private static Reply reply(List<Concern> all, int limit) {
        int listed = Math.min(limit, all.size());
        ObjectNode json = Json.object().put("total", all.size());
        json.set("items", Json.array(all.subList(0, listed), SHAPE::render));
        ObjectNode more = json.putObject("more");
        all.stream()
                .skip(listed)
                .map(concern -> concern.kind().label())
                .forEach(kind -> more.put(kind, more.path(kind).asInt() + 1));
        return Reply.json(json);
    }

    private CompletableFuture<Survey> survey(Caller caller) {
        Backstage broker = desk.backstage();
        CompletableFuture<List<HostView>> hosts = desk.hosts(caller::maySee);
        CompletableFuture<List<ExchangeView>> exchanges = hosts.thenCompose(seen -> desk.exchanges(caller::mayList));
        CompletableFuture<List<QueueView>> queues = desk.queues(caller::mayList);
        CompletableFuture<List<Alarm>> alarms = desk.ask(office -> AlarmRoutes.visible(office, caller));
        CompletableFuture<List<Webhook>> webhooks =
                desk.ask(office -> office.webhooks().all());
        return CompletableFuture.allOf(exchanges, queues, alarms, webhooks)
                .thenApply(all -> new Survey(
                        System.currentTimeMillis(),
                        broker.hasDiskAlarm(),
                        broker.membership().view(),
                        alarms.join(),
                        hosts.join(),
                        queues.join(),
                        exchanges.join(),
                        statesOf(webhooks.join(), queues.join(), caller),
                        rates.get()));
    }

    private List<Survey.WebhookState> statesOf(List<Webhook> webhooks, List<QueueView> queues, Caller caller) {
        Map<Couriers.Name, Report> reports = couriers.reports();
        Map<List<String>, Long> backlogs = new HashMap<>();
        queues.stream()
                .filter(queue -> queue.messages() > 0)
                .forEach(queue -> backlogs.put(List.of(queue.host(), queue.name()), queue.messages()));
        List<Survey.WebhookState> states = new ArrayList<>();
        for (Webhook webhook : webhooks) {
            Report report = reports.get(new Couriers.Name(webhook.host(), webhook.name()));
            if (report != null && caller.mayList(webhook.host())) {
                String reason = report.problem() == null ? report.lastError() : report.problem();
                states.add(new Survey.WebhookState(
                        webhook,
                        backlogs.getOrDefault(List.of(webhook.host(), webhook.queue()), 0L),
                        report.state(),
                        caller.is(Access.ADMINISTRATOR) ? reason : null));
            }
        }
        return states;
    }
}
