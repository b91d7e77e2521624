package dev.waypost.http.definitions;

import static dev.waypost.http.definitions.DefinitionsFile.NAME;
import static dev.waypost.http.definitions.DefinitionsFile.VHOST;
import static dev.waypost.http.definitions.DefinitionsFile.names;

import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.destination.Destination;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.definitions.DefinitionsFile.Precedence;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Input;
import dev.waypost.http.webhook.WebhookForm;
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
    private final Omissions omissions;
    private final Map<InHost<String>, String> secrets = new HashMap<>();

    WebhookPlan(
            DefinitionsFile file,
            AccessPlan access,
            TopologyPlan topology,
            Inventory present,
            HttpSettings settings,
            Omissions omissions) {
        this.access = access;
        this.topology = topology;
        this.settings = settings;
        this.omissions = omissions;
        present.webhooks()
                .forEach(webhook -> secrets.put(new InHost<>(webhook.host(), webhook.name()), webhook.secret()));
        file.read("webhooks", List.of(NAME, VHOST), Precedence.LAST, names(WebhookForm.FIELDS), this::add);
    }

    private void add(Input entry) {
        InHost<String> key = new InHost<>(access.hostOf(entry), entry.get(NAME));
        Resource resource = new Resource("webhook", key.thing(), key.host());
        String secret = entry.has(WebhookForm.SECRET) ? entry.get(WebhookForm.SECRET) : secrets.get(key);
        if (secret == null) {
            omissions.add(
                    "The %s is left out: the file has no secret for it. Export with the secrets, or add its 'secret'.",
                    resource);
            return;
        }
        Webhook webhook = WebhookForm.read(key.host(), key.thing(), entry, secret);
        if (!topology.hasQueue(webhook.host(), webhook.queue())) {
            omissions.add("The %s is left out: there is no queue '%s'.", resource, webhook.queue());
            return;
        }
        if (!WebhookForm.isAllowed(Destination.parse(webhook.url()), settings)) {
            omissions.add("The %s stays stopped until a webhook-destination allows its URL.", resource);
        }
        secrets.put(key, secret);
        if (secrets.size() > WebhookForm.MAX_WEBHOOKS) {
            throw BadInput.at(
                    entry.place(),
                    "is beyond the %d webhooks that a broker may have".formatted(WebhookForm.MAX_WEBHOOKS));
        }
        webhooks.add(webhook);
    }
}
