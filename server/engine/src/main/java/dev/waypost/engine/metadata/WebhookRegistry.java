package dev.waypost.engine.metadata;

import dev.waypost.engine.api.admin.WebhookAdmin;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored webhooks of all virtual hosts. */
public final class WebhookRegistry implements WebhookAdmin {
    private final FactRecorder recorder;
    private final Topology topology;
    private final StateMemory memory;
    private final Map<Key, Webhook> byKey = new LinkedHashMap<>();

    public WebhookRegistry(FactRecorder recorder, Topology topology, StateMemory memory) {
        this.memory = memory;
        this.recorder = recorder;
        this.topology = topology;
        topology.onHostDeletion(host -> all().stream()
                .filter(webhook -> webhook.host().equals(host))
                .forEach(webhook -> delete(host, webhook.name())));
    }

    @Override
    public List<Webhook> all() {
        return List.copyOf(byKey.values());
    }

    @Override
    public @Nullable Webhook find(String host, String name) {
        return byKey.get(new Key(host, name));
    }

    @Override
    public void disable(Webhook refused) {
        Webhook present = find(refused.host(), refused.name());
        if (present != null && !present.disabled() && present.url().equals(refused.url())) {
            recorder.record(new WebhookSaved(present.asDisabled()), this, true);
        }
    }

    @Override
    public boolean save(Webhook webhook) {
        Webhook former = find(webhook.host(), webhook.name());
        topology.requireHost(webhook.host())
                .memory()
                .require(StateMemory.growth(former, webhook), () -> "save webhook '" + webhook.name() + "'");
        recorder.record(new WebhookSaved(webhook), this, true);
        return former == null;
    }

    @Override
    public boolean delete(String host, String name) {
        boolean exists = byKey.containsKey(new Key(host, name));
        if (exists) {
            recorder.record(new WebhookDeleted(host, name), this, true);
        }
        return exists;
    }

    public void addTo(Snapshot snapshot) {
        snapshot.addAll(all(), WebhookSaved::new);
    }

    private record Key(String host, String name) {}

    public record WebhookSaved(Webhook webhook) implements StateChange<WebhookRegistry> {
        /** Release 0.1 wrote nothing after the concurrency. */
        public static WebhookSaved read(Decoder in) {
            return new WebhookSaved(new Webhook(
                    in.text(),
                    in.text(),
                    in.text(),
                    in.text(),
                    in.text(),
                    in.smallNumber(),
                    in.hasMore()
                            ? in.list(former -> new Webhook.FormerSecret(former.text(), former.number()))
                            : List.of(),
                    in.hasMore() && in.flag()));
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(webhook.host()).text(webhook.name()).text(webhook.queue());
            out.text(webhook.url()).text(webhook.secret()).number(webhook.concurrency());
            out.list(
                    webhook.formerSecrets(),
                    (former, item) -> item.text(former.secret()).number(former.untilMillis()));
            out.flag(webhook.disabled());
        }

        @Override
        public void applyTo(WebhookRegistry webhooks) {
            Webhook former = webhooks.byKey.put(new Key(webhook.host(), webhook.name()), webhook);
            webhooks.memory.of(webhook.host()).add(StateMemory.growth(former, webhook));
        }
    }

    public record WebhookDeleted(String host, String name) implements StateChange<WebhookRegistry> {
        public static WebhookDeleted read(Decoder in) {
            return new WebhookDeleted(in.text(), in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(host).text(name);
        }

        @Override
        public void applyTo(WebhookRegistry webhooks) {
            webhooks.memory.of(host).add(StateMemory.growth(webhooks.byKey.remove(new Key(host, name)), null));
        }
    }
}
