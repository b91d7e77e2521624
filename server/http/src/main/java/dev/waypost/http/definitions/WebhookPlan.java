package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.fieldNames;

import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.webhook.WebhookUrl;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.http.definitions.DefinitionsFile.Precedence;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.webhook.WebhookJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The webhooks to import, checked against the file's queues and the broker's. */
final class WebhookPlan {
    final List<Webhook> webhooks = new ArrayList<>();

    private final AccessPlan access;
    private final TopologyPlan topology;
    private final HttpSettings settings;
    private final ImportWarnings warnings;
    private final Map<HostScoped<String>, String> secrets = new HashMap<>();

    WebhookPlan(
            DefinitionsFile file,
            AccessPlan access,
            TopologyPlan topology,
            DefinitionsSnapshot existing,
            HttpSettings settings,
            ImportWarnings warnings) {
        this.access = access;
        this.topology = topology;
        this.settings = settings;
        this.warnings = warnings;
        existing.webhooks()
                .forEach(webhook -> secrets.put(new HostScoped<>(webhook.host(), webhook.name()), webhook.secret()));
        file.read("webhooks", List.of(NAME, VHOST), Precedence.LAST, fieldNames(WebhookJson.FIELDS), this::add);
    }

    private void add(JsonInput entry) {
        HostScoped<String> key = new HostScoped<>(access.hostOf(entry), entry.get(NAME));
        ResourceName resource = new ResourceName("webhook", key.value(), key.host());
        String secret = entry.has(WebhookJson.SECRET) ? entry.get(WebhookJson.SECRET) : secrets.get(key);
        if (secret == null) {
            warnings.add(
                    "The %s is left out: the file has no secret for it. Export with the secrets, or add its 'secret'.",
                    resource);
            return;
        }
        Webhook webhook = WebhookJson.read(key.host(), key.value(), entry, secret);
        if (!topology.hasQueue(webhook.host(), webhook.queue())) {
            warnings.add("The %s is left out: there is no queue '%s'.", resource, webhook.queue());
            return;
        }
        if (!WebhookJson.isAllowed(WebhookUrl.parse(webhook.url()), settings)) {
            warnings.add("The %s stays stopped until a webhook-destination allows its URL.", resource);
        }
        secrets.put(key, secret);
        if (secrets.size() > WebhookJson.MAX_WEBHOOKS) {
            throw BadInput.at(
                    entry.place(),
                    "is beyond the %d webhooks that a broker may have".formatted(WebhookJson.MAX_WEBHOOKS));
        }
        webhooks.add(webhook);
    }
}
