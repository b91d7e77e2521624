package dev.waypost.http.metrics;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.BrokerContext;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.SharedScan;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Serves {@code /metrics}. The engine only copies its counters, in slices; another thread renders the text. */
public final class MetricsRoute {
    private final EngineAccess engine;
    private final WebhookSupervisor supervisor;
    private final NodeSeries node;
    private final Map<Counter, Long> totals = new EnumMap<>(Counter.class);
    private Map<Long, MessageCounters> countedByHost = Map.of();
    /** One at a time, so that the totals are updated in the order in which the views were taken. */
    private final SharedScan<HostTotals> hostTotals = new SharedScan<>(this::countHosts);

    private boolean isCounting;

    public MetricsRoute(EngineAccess engine, WebhookSupervisor supervisor, NodeSeries node) {
        this.engine = engine;
        this.supervisor = supervisor;
        this.node = node;
    }

    /** For the HTTP port, where the leader answers. */
    public HttpRoute ofLeader() {
        return route(AccessLevel.MONITORING).to(call -> scrape().thenApply(this::reply));
    }

    /**
     * For the metrics port. Only the leader adds the broker's series, so that a sum over the nodes counts them once.
     */
    public HttpRoute ofNode() {
        return route(AccessLevel.ANYONE).to(call -> {
            BrokerContext broker = engine.attached();
            return broker == null
                    ? completedFuture(reply(null))
                    : scrape().thenApply(this::reply)
                            .exceptionallyCompose(failure ->
                                    broker.isRunning() ? failedFuture(failure) : completedFuture(reply(null)));
        });
    }

    private static HttpRoute.Builder route(AccessLevel access) {
        return HttpRoute.get("/metrics", access, "Metrics for Prometheus")
                .produces("text/plain")
                .with(HttpRoute.Trait.LENIENT);
    }

    private Reply reply(@Nullable MetricsSnapshot ofLeader) {
        return Reply.stream(PrometheusWriter.CONTENT_TYPE, stream -> {
            PrometheusWriter out = new PrometheusWriter(stream);
            node.write(out, ofLeader != null);
            if (ofLeader != null) {
                new WaypostSeries(ofLeader, out).write();
                new RabbitMqSeries(ofLeader, out).write();
            }
        });
    }

    private CompletableFuture<MetricsSnapshot> scrape() {
        countFor(engine.context());
        CompletableFuture<List<QueueView>> queues = engine.queues(host -> true);
        CompletableFuture<List<ExchangeView>> exchanges = engine.exchanges(host -> true);
        CompletableFuture<List<ConnectionView>> connections = engine.connections();
        CompletableFuture<HostTotals> hosts = hostTotals.next();
        CompletableFuture<List<Alarm>> alarms = engine.alarms();
        CompletableFuture<StateMemoryView> stateMemory = engine.stateMemory();
        return CompletableFuture.allOf(queues, exchanges, connections, hosts, alarms, stateMemory)
                .thenApply(all -> {
                    BrokerContext broker = engine.context();
                    return new MetricsSnapshot(
                            System.currentTimeMillis(),
                            queues.join(),
                            exchanges.join(),
                            List.copyOf(supervisor.statuses().values()),
                            connections.join(),
                            hosts.join().totals(),
                            hosts.join().hosts(),
                            alarms.join(),
                            broker.resourceAlarms(),
                            broker.featureLevel(),
                            stateMemory.join(),
                            broker.membership().view());
                });
    }

    private CompletableFuture<HostTotals> countHosts() {
        return engine.hosts(host -> true).thenApply(hosts -> new HostTotals(hosts, updateTotals(hosts)));
    }

    /** Each broker counts from 0. */
    private synchronized void countFor(BrokerContext broker) {
        if (!isCounting) {
            isCounting = true;
            totals.clear();
            countedByHost = Map.of();
            broker.whenStopped(this::stopCounting);
        }
    }

    private synchronized void stopCounting() {
        isCounting = false;
    }

    /**
     * Sums the virtual hosts' counters. A deleted host's stay in the sum, since Prometheus reads a drop as a restart.
     */
    private synchronized Map<Counter, Long> updateTotals(List<HostView> hosts) {
        for (HostView host : hosts) {
            MessageCounters before = countedByHost.get(host.id());
            for (Counter counter : Counter.values()) {
                long added = host.counters().of(counter) - (before == null ? 0 : before.of(counter));
                totals.merge(counter, added, Long::sum);
            }
        }
        countedByHost = hosts.stream().collect(Collectors.toMap(HostView::id, HostView::counters));
        return Map.copyOf(totals);
    }

    private record HostTotals(List<HostView> hosts, Map<Counter, Long> totals) {}
}
