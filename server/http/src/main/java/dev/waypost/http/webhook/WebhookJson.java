package dev.waypost.http.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.webhook.WebhookUrl;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads, renders and saves webhooks, for the routes and for definitions files. */
public final class WebhookJson {
    public static final int MAX_WEBHOOKS = 1000;
    private static final long DEFAULT_OVERLAP_MILLIS = Duration.ofDays(1).toMillis();

    private static final ApiField<String> QUEUE =
            ApiField.shortText("queue", "Whose messages are posted").required();
    static final ApiField<String> URL = checked(
                    ApiField.text("url", 2048, "Where to; a webhook-destination must allow it"), WebhookUrl::parse)
            .required();
    public static final ApiField<String> SECRET = checked(
            ApiField.shortText("secret", "whsec_ and then 24 to 64 bytes in Base64. Without it, the present one stays"),
            WebhookSigner::new);
    private static final ApiField<Integer> CONCURRENCY =
            ApiField.integer("concurrency", 1, 100, "The most requests at once").orElse(1);

    static final ApiField<Long> OVERLAP =
            ApiField.millis("secret_overlap", "How much longer former secrets sign too; a day by default");

    public static final List<ApiField<?>> FIELDS = List.of(QUEUE, URL, SECRET, CONCURRENCY);

    private WebhookJson() {}

    public static Webhook read(String host, String name, JsonInput given, String secret) {
        return new Webhook(host, name, given.get(QUEUE), given.get(URL), secret, given.get(CONCURRENCY));
    }

    /** Without the secret. */
    public static ObjectNode json(Webhook webhook) {
        return Json.object()
                .put("vhost", webhook.host())
                .put("name", webhook.name())
                .put("queue", webhook.queue())
                .put("url", webhook.url())
                .put("concurrency", webhook.concurrency());
    }

    public static boolean isAllowed(WebhookUrl destination, HttpSettings settings) {
        return settings.webhookDestinations().stream().anyMatch(entry -> entry.allows(destination));
    }

    /** With no overlap given, the replaced secret signs for one more day, and older secrets keep their expiry. */
    public static boolean save(Webhook webhook, @Nullable Long overlapMillis, AdminApi admin) {
        String problem = WebhookSupervisor.queueProblem(webhook, admin);
        if (problem != null) {
            throw Refusal.preconditionFailed(ResourceName.queue(webhook.queue(), webhook.host()) + " " + problem);
        }
        Webhook former = admin.webhooks().find(webhook.host(), webhook.name());
        if (former == null && admin.webhooks().all().size() >= MAX_WEBHOOKS) {
            throw Refusal.preconditionFailed("a broker has at most %d webhooks".formatted(MAX_WEBHOOKS));
        }
        long nowMillis = System.currentTimeMillis();
        long untilMillis = nowMillis + (overlapMillis == null ? DEFAULT_OVERLAP_MILLIS : overlapMillis);
        Webhook merged = former == null ? webhook : webhook.replacing(former, nowMillis, untilMillis);
        return admin.webhooks().save(overlapMillis == null ? merged : merged.withFormerSecretsEndingBy(untilMillis));
    }

    private static ApiField<String> checked(ApiField<String> field, Consumer<String> check) {
        return field.map((text, place) -> {
            try {
                check.accept(text);
                return text;
            } catch (IllegalArgumentException malformed) {
                throw BadInput.at(place, String.valueOf(malformed.getMessage()));
            }
        });
    }
}
