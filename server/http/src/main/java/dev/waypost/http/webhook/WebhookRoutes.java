package dev.waypost.http.webhook;

import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.webhook.WebhookUrl;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Administrators' routes for webhooks. None of them returns a secret. */
public record WebhookRoutes(EngineAccess engine, WebhookSupervisor supervisor) {
    private static final String ONE = "/api/webhooks/{vhost}/{name}";

    public List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get("/api/webhooks", ADMINISTRATOR, "Lists the webhooks")
                        .to(call -> find(webhook -> true).thenApply(Reply::json)),
                HttpRoute.get("/api/webhooks/{vhost}", ADMINISTRATOR, "Lists a virtual host's webhooks")
                        .to(call -> find(webhook -> webhook.host().equals(call.virtualHost()))
                                .thenApply(Reply::json)),
                HttpRoute.get(ONE, ADMINISTRATOR, "Shows a webhook, without its secret")
                        .to(this::show),
                HttpRoute.put(ONE, ADMINISTRATOR, "Defines or replaces a webhook, and enables one that was disabled")
                        .json(WebhookJson.FIELDS)
                        .json(WebhookJson.OVERLAP)
                        .to(this::save),
                HttpRoute.delete(ONE, ADMINISTRATOR, "Deletes a webhook")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(this::delete));
    }

    private CompletableFuture<Reply> show(ApiCall call) {
        WebhookSupervisor.Id id = idIn(call);
        return find(webhook -> WebhookSupervisor.Id.of(webhook).equals(id)).thenApply(found -> {
            if (found.isEmpty()) {
                throw missing(id);
            }
            return Reply.json(found.get(0));
        });
    }

    private CompletableFuture<Reply> save(ApiCall call) {
        JsonInput given = call.json();
        WebhookSupervisor.Id id = idIn(call);
        String secret = given.find(WebhookJson.SECRET);
        Long overlapMillis = given.find(WebhookJson.OVERLAP);
        Webhook unsigned = WebhookJson.read(id.host(), id.name(), given, "");
        WebhookUrl destination = WebhookUrl.parse(unsigned.url());
        if (!supervisor.allows(destination)) {
            throw given.invalid(
                    WebhookJson.URL, "is not allowed by any webhook-destination in the broker's configuration");
        }
        call.audit(
                "queue '%s' to %s%s".formatted(unsigned.queue(), destination, secret == null ? "" : ", with a secret"));
        return engine.ask(admin -> {
                    Webhook former = admin.webhooks().find(id.host(), id.name());
                    return Precondition.of(call, "webhook", id.name()).save(former != null, () -> {
                        Webhook signed = WebhookJson.read(id.host(), id.name(), given, secretOf(secret, former));
                        WebhookJson.save(signed, overlapMillis, admin);
                    });
                })
                .thenCompose(reply -> supervisor.reconcile().thenApply(matched -> reply));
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

    private CompletableFuture<Reply> delete(ApiCall call) {
        WebhookSupervisor.Id id = idIn(call);
        return engine.ask(admin -> admin.webhooks().delete(id.host(), id.name()))
                .thenCompose(existed -> {
                    if (!existed) {
                        throw missing(id);
                    }
                    return supervisor.reconcile().thenApply(matched -> Reply.NO_CONTENT);
                });
    }

    private CompletableFuture<JsonNode> find(Predicate<Webhook> wanted) {
        return engine.webhooks(wanted).thenApply(found -> {
            Map<WebhookSupervisor.Id, WebhookStatus> statuses = supervisor.statuses();
            return Json.array(found, webhook -> json(webhook, statuses));
        });
    }

    private static ObjectNode json(Webhook webhook, Map<WebhookSupervisor.Id, WebhookStatus> statuses) {
        WebhookStatus status = statuses.getOrDefault(WebhookSupervisor.Id.of(webhook), new WebhookStatus(webhook));
        long nowMillis = System.currentTimeMillis();
        long pauseMillis = status.problem() == null ? status.pauseMillis() : 0;
        long overlapEnd = webhook.formerSecrets().stream()
                .mapToLong(Webhook.FormerSecret::untilMillis)
                .max()
                .orElse(0);
        return WebhookJson.json(webhook)
                .put("former_secret_until", overlapEnd > nowMillis ? Json.time(overlapEnd) : null)
                .put("paused_until", pauseMillis > 0 ? Json.time(nowMillis + pauseMillis) : null)
                .put("state", status.state())
                .put("problem", status.problem())
                .put("requests", status.requests())
                .put("failures", status.failures())
                .put("last_error", status.lastError());
    }

    private static WebhookSupervisor.Id idIn(ApiCall call) {
        return new WebhookSupervisor.Id(call.virtualHost(), call.path("name"));
    }

    private static HttpError missing(WebhookSupervisor.Id id) {
        return HttpError.notFound("no webhook '%s' in vhost '%s'".formatted(id.name(), id.host()));
    }
}
