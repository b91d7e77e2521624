package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.fieldNames;

import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.webhook.WebhookUrl;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.webhook.WebhookJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the webhooks to import, and checks them against the file's queues and the broker's. */
record WebhookPlan(AccessPlan access, TopologyPlan topology, HttpSettings settings, ImportWarnings warnings) {
    List<Webhook> read(DefinitionsFile file, List<Webhook> existing) {
        Map<HostScoped<String>, String> secrets = new HashMap<>();
        existing.forEach(webhook -> secrets.put(new HostScoped<>(webhook.host(), webhook.name()), webhook.secret()));
        List<Webhook> webhooks = new ArrayList<>();
        file.read(
                "webhooks",
                List.of(NAME, VHOST),
                fieldNames(WebhookJson.FIELDS),
                entry -> add(entry, secrets, webhooks));
        return webhooks;
    }

    private void add(JsonInput entry, Map<HostScoped<String>, String> secrets, List<Webhook> webhooks) {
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
