package dev.waypost.http.webhook;

import dev.waypost.broker.Backstage;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.destination.Destination;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.budget.Descriptors;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.consumer.SerialThread;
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
public final class Couriers {
    private static final long REVIEW_MILLIS = 1000;

    private final Backstage backstage;
    private final Vertx vertx;
    private final SerialThread thread;
    private final HttpSettings settings;
    /** Owned by the thread. */
    private final Map<Name, Courier> running = new HashMap<>();

    private final Map<Name, Report> reports = new ConcurrentHashMap<>();

    public record Name(String host, String name) {
        static Name of(Webhook webhook) {
            return new Name(webhook.host(), webhook.name());
        }
    }

    /**
     * A webhook as the engine has it.
     *
     * @param obstacle why its queue cannot be consumed; null if it can
     */
    private record Wanted(Webhook webhook, @Nullable String obstacle) {}

    public Couriers(Backstage backstage, Vertx vertx, SerialThread thread) {
        this.backstage = backstage;
        this.vertx = vertx;
        this.thread = thread;
        this.settings = backstage.settings().http();
    }

    /** Reconciles every second from now on, to notice queues that have been declared again. */
    public void start() {
        thread.whenDone(review(), () -> thread.after(REVIEW_MILLIS, this::start));
    }

    public Map<Name, Report> reports() {
        return Map.copyOf(reports);
    }

    /** Completes once the running consumers match the definitions. */
    CompletableFuture<Void> review() {
        return backstage
                .ask(office -> office.webhooks().all().stream()
                        .map(webhook -> new Wanted(webhook, obstacleTo(webhook, office)))
                        .toList())
                .thenAcceptAsync(this::match, thread);
    }

    boolean allows(Destination destination) {
        return WebhookForm.isAllowed(destination, settings);
    }

    static @Nullable String obstacleTo(Webhook webhook, Office office) {
        QueueView queue = office.views().findQueue(webhook.host(), webhook.queue());
        if (queue == null) {
            return "does not exist";
        }
        return queue.declaration().exclusive() ? "is exclusive" : null;
    }

    private void match(List<Wanted> definitions) {
        Set<Name> names =
                definitions.stream().map(wanted -> Name.of(wanted.webhook())).collect(Collectors.toSet());
        reports.keySet().retainAll(names);
        List.copyOf(running.keySet()).stream()
                .filter(name -> !names.contains(name))
                .forEach(this::stop);
        definitions.forEach(this::match);
    }

    private void match(Wanted wanted) {
        Webhook webhook = wanted.webhook();
        Name name = Name.of(webhook);
        Courier courier = running.get(name);
        if (courier != null && courier.serves(webhook)) {
            return;
        }
        stop(name);
        // The configuration may have changed since the webhook was defined.
        Destination destination = Destination.parse(webhook.url());
        String problem = !allows(destination)
                ? "no webhook-destination allows its URL"
                : wanted.obstacle() == null ? null : "its queue " + wanted.obstacle();
        Report report =
                reports.merge(name, new Report(webhook), (known, fresh) -> known.isAbout(webhook) ? known : fresh);
        if (webhook.disabled()) {
            report.disabled();
        } else if (problem == null) {
            start(webhook, destination, report);
        } else {
            report.stopped(problem);
        }
    }

    private void start(Webhook webhook, Destination destination, Report report) {
        Descriptors.Lease sockets = backstage
                .budgets()
                .descriptors()
                .takeInUse(webhook.concurrency(), Descriptors.holderOf(webhook.host()));
        if (sockets == null) {
            report.stopped(Descriptors.REFUSAL);
            return;
        }
        Endpoint endpoint = new Endpoint(vertx, destination, webhook.concurrency(), settings.webhookTimeout());
        Courier courier = new Courier(webhook, endpoint, report, backstage, thread);
        courier.whenEnded(sockets::close);
        running.put(Name.of(webhook), courier);
    }

    private void stop(Name name) {
        Optional.ofNullable(running.remove(name)).ifPresent(Courier::stop);
    }
}
