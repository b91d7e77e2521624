package dev.waypost.http.metrics;

import dev.waypost.broker.BrokerContext;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.metrics.PrometheusWriter.Labelled;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Serves {@code /metrics}. The engine only copies its counters, in slices; another thread renders the text. */
public final class MetricsRoute {
    private final EngineAccess engine;
    private final WebhookSupervisor supervisor;
    private final RunningTotals totals = new RunningTotals();

    public MetricsRoute(EngineAccess engine, WebhookSupervisor supervisor) {
        this.engine = engine;
        this.supervisor = supervisor;
    }

    public HttpRoute route(AccessLevel access) {
        return HttpRoute.get("/metrics", access, "Metrics for Prometheus")
                .produces("text/plain")
                .with(HttpRoute.Trait.LENIENT)
                .to(call -> scrape().thenApply(snapshot -> Reply.stream(PrometheusWriter.CONTENT_TYPE, stream -> {
                    PrometheusWriter out = new PrometheusWriter(stream);
                    WaypostSeries.write(snapshot, out);
                    ClusterSeries.write(snapshot.cluster(), out);
                    RabbitMqSeries.write(snapshot, out);
                })));
    }

    private CompletableFuture<MetricsSnapshot> scrape() {
        CompletableFuture<List<QueueView>> queues = engine.queues(host -> true);
        CompletableFuture<List<ExchangeView>> exchanges = engine.exchanges(host -> true);
        CompletableFuture<EngineCounts> counts = engine.ask(admin -> {
            List<HostView> hosts = admin.views().hosts();
            return new EngineCounts(
                    admin.views().connections(),
                    totals.update(hosts),
                    hosts,
                    admin.alarms().all(),
                    admin.hosts().memoryUsage());
        });
        return CompletableFuture.allOf(queues, exchanges, counts)
                .thenApply(all -> assemble(queues.join(), exchanges.join(), counts.join()));
    }

    private MetricsSnapshot assemble(List<QueueView> queues, List<ExchangeView> exchanges, EngineCounts counts) {
        BrokerContext broker = engine.context();
        return new MetricsSnapshot(
                System.currentTimeMillis(),
                queues.stream()
                        .map(queue -> Labelled.of(queue, "vhost", queue.host(), "queue", queue.name()))
                        .toList(),
                exchanges.stream()
                        .map(exchange -> Labelled.of(
                                exchange,
                                "vhost",
                                exchange.host(),
                                "exchange",
                                exchange.declaration().name()))
                        .toList(),
                supervisor.statuses().entrySet().stream()
                        .map(entry -> Labelled.of(
                                entry.getValue(),
                                "vhost",
                                entry.getKey().host(),
                                "webhook",
                                entry.getKey().name()))
                        .toList(),
                counts.connections().get(),
                counts.totals(),
                counts.hosts(),
                counts.alarms(),
                broker.freeDiskBytes(),
                broker.settings().minFreeDiskBytes(),
                broker.hasDiskAlarm(),
                broker.budgets(),
                counts.stateMemory(),
                broker.membership().view());
    }

    private record EngineCounts(
            Supplier<List<ConnectionView>> connections,
            Map<Counter, Long> totals,
            List<HostView> hosts,
            List<Alarm> alarms,
            StateMemoryView stateMemory) {}
}
