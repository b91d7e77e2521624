package dev.waypost.http.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.destination.Destination;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads, renders and saves webhooks, for the routes and for definitions files. */
public final class WebhookForm {
    public static final int MAX_WEBHOOKS = 1000;
    private static final long DEFAULT_OVERLAP_MILLIS = Duration.ofDays(1).toMillis();

    private static final Field<String> QUEUE =
            Field.shortText("queue", "Whose messages are posted").required();
    static final Field<String> URL = checked(
                    Field.text("url", 2048, "Where to; a webhook-destination must allow it"), Destination::parse)
            .required();
    public static final Field<String> SECRET = checked(
            Field.shortText("secret", "whsec_ and then 24 to 64 bytes in Base64. Without it, the present one stays"),
            Signer::new);
    private static final Field<Integer> CONCURRENCY =
            Field.integer("concurrency", 1, 100, "The most requests at once").orElse(1);

    static final Field<Long> OVERLAP =
            Field.millis("secret_overlap", "How much longer former secrets sign too; a day by default");

    public static final List<Field<?>> FIELDS = List.of(QUEUE, URL, SECRET, CONCURRENCY);

    private WebhookForm() {}

    public static Webhook read(String host, String name, Input given, String secret) {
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

    public static boolean isAllowed(Destination destination, HttpSettings settings) {
        return settings.webhookDestinations().stream().anyMatch(allowance -> allowance.allows(destination));
    }

    /** Returns whether the webhook is new. */
    public static boolean save(Webhook webhook, Office office) {
        return save(webhook, null, office);
    }

    /** With no overlap given, the replaced secret signs for one more day, and older secrets keep their expiry. */
    static boolean save(Webhook webhook, @Nullable Long overlapMillis, Office office) {
        String obstacle = Couriers.obstacleTo(webhook, office);
        if (obstacle != null) {
            throw Refusal.preconditionFailed(Resource.queue(webhook.queue(), webhook.host()) + " " + obstacle);
        }
        Webhook former = office.webhooks().find(webhook.host(), webhook.name());
        if (former == null && office.webhooks().all().size() >= MAX_WEBHOOKS) {
            throw Refusal.preconditionFailed("a broker has at most %d webhooks".formatted(MAX_WEBHOOKS));
        }
        long nowMillis = System.currentTimeMillis();
        long untilMillis = nowMillis + (overlapMillis == null ? DEFAULT_OVERLAP_MILLIS : overlapMillis);
        Webhook merged = former == null ? webhook : webhook.replacing(former, nowMillis, untilMillis);
        return office.webhooks().save(overlapMillis == null ? merged : merged.rotatedBy(untilMillis));
    }

    private static Field<String> checked(Field<String> field, Consumer<String> check) {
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
