package dev.waypost.http.webhook;

import static dev.waypost.http.route.Access.ADMINISTRATOR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.destination.Destination;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Administrators' routes for webhooks. None of them returns a secret. */
public final class WebhookRoutes {
    private static final String ONE = "/api/webhooks/{vhost}/{name}";

    private final Desk desk;
    private final Couriers couriers;

    public WebhookRoutes(Desk desk, Couriers couriers) {
        this.desk = desk;
        this.couriers = couriers;
    }

    public List<Route> routes() {
        return List.of(
                Route.get("/api/webhooks", ADMINISTRATOR, "Lists the webhooks")
                        .to(call -> find(webhook -> true).thenApply(Reply::json)),
                Route.get("/api/webhooks/{vhost}", ADMINISTRATOR, "Lists a virtual host's webhooks")
                        .to(call -> find(webhook -> webhook.host().equals(call.virtualHost()))
                                .thenApply(Reply::json)),
                Route.get(ONE, ADMINISTRATOR, "Shows a webhook, without its secret")
                        .to(this::show),
                Route.put(ONE, ADMINISTRATOR, "Defines or replaces a webhook, and enables one that was disabled")
                        .json(WebhookForm.FIELDS)
                        .json(WebhookForm.OVERLAP)
                        .to(this::save),
                Route.delete(ONE, ADMINISTRATOR, "Deletes a webhook").to(this::delete));
    }

    private CompletableFuture<Reply> show(Call call) {
        Couriers.Name name = nameIn(call);
        return find(webhook -> Couriers.Name.of(webhook).equals(name)).thenApply(found -> {
            if (found.isEmpty()) {
                throw missing(name);
            }
            return Reply.json(found.get(0));
        });
    }

    private CompletableFuture<Reply> save(Call call) {
        Input given = call.json();
        Couriers.Name name = nameIn(call);
        String secret = given.find(WebhookForm.SECRET);
        Long overlapMillis = given.find(WebhookForm.OVERLAP);
        Webhook unsigned = WebhookForm.read(name.host(), name.name(), given, "");
        Destination destination = Destination.parse(unsigned.url());
        if (!couriers.allows(destination)) {
            throw given.bad(WebhookForm.URL, "is not allowed by any webhook-destination in the broker's configuration");
        }
        call.audit(
                "queue '%s' to %s%s".formatted(unsigned.queue(), destination, secret == null ? "" : ", with a secret"));
        return desk.ask(office -> {
                    Webhook former = office.webhooks().find(name.host(), name.name());
                    return Precondition.of(call, "webhook", name.name())
                            .save(
                                    former != null,
                                    () -> WebhookForm.save(
                                            WebhookForm.read(name.host(), name.name(), given, secretOf(secret, former)),
                                            overlapMillis,
                                            office));
                })
                .thenCompose(reply -> couriers.review().thenApply(matched -> reply));
    }

    private static String secretOf(@Nullable String given, @Nullable Webhook former) {
        if (given != null) {
            return given;
        }
        if (former == null) {
            throw Refusal.preconditionFailed("'secret' is required for a new webhook");
        }
        return former.secret();
    }

    private CompletableFuture<Reply> delete(Call call) {
        Couriers.Name name = nameIn(call);
        return desk.ask(office -> office.webhooks().delete(name.host(), name.name()))
                .thenCompose(existed -> {
                    if (!existed) {
                        throw missing(name);
                    }
                    return couriers.review().thenApply(matched -> Reply.NO_CONTENT);
                });
    }

    private CompletableFuture<JsonNode> find(Predicate<Webhook> wanted) {
        return desk.ask(office -> office.webhooks().all()).thenApply(all -> {
            Map<Couriers.Name, Report> reports = couriers.reports();
            List<Webhook> found = all.stream()
                    .filter(wanted)
                    .sorted(Comparator.comparing(Webhook::host).thenComparing(Webhook::name))
                    .toList();
            return Json.array(
                    found,
                    webhook -> json(webhook, reports.getOrDefault(Couriers.Name.of(webhook), new Report(webhook))));
        });
    }

    private static ObjectNode json(Webhook webhook, Report report) {
        long nowMillis = System.currentTimeMillis();
        long pauseMillis = report.problem() == null ? report.pauseMillis() : 0;
        long overlapEnd = webhook.formerSecrets().stream()
                .mapToLong(Webhook.FormerSecret::untilMillis)
                .max()
                .orElse(0);
        return WebhookForm.json(webhook)
                .put("former_secret_until", overlapEnd > nowMillis ? Json.time(overlapEnd) : null)
                .put("paused_until", pauseMillis > 0 ? Json.time(nowMillis + pauseMillis) : null)
                .put("state", report.state())
                .put("problem", report.problem())
                .put("requests", report.requests())
                .put("failures", report.failures())
                .put("last_error", report.lastError());
    }

    private static Couriers.Name nameIn(Call call) {
        return new Couriers.Name(call.virtualHost(), call.path("name"));
    }

    private static HttpError missing(Couriers.Name name) {
        return HttpError.notFound("no webhook '%s' in vhost '%s'".formatted(name.name(), name.host()));
    }
}
