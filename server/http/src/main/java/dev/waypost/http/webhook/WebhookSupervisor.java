package dev.waypost.http.webhook;

import dev.waypost.broker.BrokerContext;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.webhook.WebhookUrl;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.SerialThread;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a consumer running for each webhook whose queue exists and whose destination is allowed. */
public final class WebhookSupervisor {
    private static final long RECONCILE_MILLIS = 1000;

    private final EngineAccess engine;
    private final Vertx vertx;
    private final SerialThread thread;
    private final HttpSettings settings;
    /** Owned by the thread. */
    private final Map<Id, WebhookConsumer> running = new HashMap<>();

    private final Map<Id, WebhookStatus> statuses = new ConcurrentHashMap<>();

    public record Id(String host, String name) {
        public static Id of(Webhook webhook) {
            return new Id(webhook.host(), webhook.name());
        }
    }

    /** A webhook as the engine has it, and why its queue cannot be consumed, if it cannot. */
    private record Definition(Webhook webhook, @Nullable String queueProblem) {}

    public WebhookSupervisor(EngineAccess engine, Vertx vertx, SerialThread thread) {
        this.engine = engine;
        this.vertx = vertx;
        this.thread = thread;
        this.settings = engine.settings().http();
    }

    /** Runs the webhooks until the broker stops. */
    public void start(BrokerContext broker) {
        thread.execute(() -> keepReconciling(broker));
        broker.whenStopped(() -> thread.execute(() -> apply(broker, List.of())));
    }

    public Map<Id, WebhookStatus> statuses() {
        return Map.copyOf(statuses);
    }

    /** Completes once the running consumers match the definitions. */
    CompletableFuture<Void> reconcile() {
        return reconcile(engine.context());
    }

    boolean allows(WebhookUrl destination) {
        return WebhookJson.isAllowed(destination, settings);
    }

    static @Nullable String queueProblem(Webhook webhook, AdminApi admin) {
        QueueView queue = admin.views().findQueue(webhook.host(), webhook.queue());
        if (queue == null) {
            return "does not exist";
        }
        return queue.declaration().exclusive() ? "is exclusive" : null;
    }

    /** Every second, to notice queues that have been declared again. */
    private void keepReconciling(BrokerContext broker) {
        if (broker.isRunning()) {
            thread.whenDone(reconcile(broker), () -> thread.schedule(RECONCILE_MILLIS, () -> keepReconciling(broker)));
        }
    }

    private CompletableFuture<Void> reconcile(BrokerContext broker) {
        return broker.ask(admin -> admin.webhooks().all().stream()
                        .map(webhook -> new Definition(webhook, queueProblem(webhook, admin)))
                        .toList())
                .thenAcceptAsync(definitions -> apply(broker, broker.isRunning() ? definitions : List.of()), thread);
    }

    private void apply(BrokerContext broker, List<Definition> definitions) {
        Set<Id> names = definitions.stream()
                .map(definition -> Id.of(definition.webhook()))
                .collect(Collectors.toSet());
        statuses.keySet().retainAll(names);
        List.copyOf(running.keySet()).stream().filter(id -> !names.contains(id)).forEach(this::stop);
        definitions.forEach(definition -> apply(broker, definition));
    }

    private void apply(BrokerContext broker, Definition definition) {
        Webhook webhook = definition.webhook();
        Id id = Id.of(webhook);
        WebhookConsumer consumer = running.get(id);
        if (consumer != null && consumer.serves(webhook)) {
            return;
        }
        stop(id);
        // The configuration may have changed since the webhook was defined.
        WebhookUrl destination = WebhookUrl.parse(webhook.url());
        String problem = !allows(destination)
                ? "no webhook-destination allows its URL"
                : definition.queueProblem() == null ? null : "its queue " + definition.queueProblem();
        WebhookStatus status = statuses.merge(
                id, new WebhookStatus(webhook), (known, fresh) -> known.stillAppliesTo(webhook) ? known : fresh);
        if (webhook.disabled()) {
            status.disabled();
        } else if (problem == null) {
            start(broker, webhook, destination, status);
        } else {
            status.stopped(problem);
        }
    }

    private void start(BrokerContext broker, Webhook webhook, WebhookUrl destination, WebhookStatus status) {
        FileDescriptorBudget.Lease sockets = broker.budgets()
                .descriptors()
                .takeInUse(webhook.concurrency(), FileDescriptorBudget.holderOf(webhook.host()));
        if (sockets == null) {
            status.stopped(FileDescriptorBudget.REFUSAL);
            return;
        }
        WebhookClient client = new WebhookClient(vertx, destination, webhook.concurrency(), settings.webhookTimeout());
        WebhookConsumer consumer = new WebhookConsumer(webhook, client, status, broker, thread);
        consumer.whenEnded(sockets::close);
        running.put(Id.of(webhook), consumer);
    }

    private void stop(Id id) {
        Optional.ofNullable(running.remove(id)).ifPresent(WebhookConsumer::stop);
    }
}
