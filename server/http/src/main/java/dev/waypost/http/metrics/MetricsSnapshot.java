package dev.waypost.http.metrics;

import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.http.webhook.WebhookStatus;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The figures for one scrape. The totals are since the broker started, over all virtual hosts. */
record MetricsSnapshot(
        long atMillis,
        List<QueueView> queues,
        List<ExchangeView> exchanges,
        List<WebhookStatus> webhooks,
        List<ConnectionView> connections,
        Map<Counter, Long> totals,
        List<HostView> hosts,
        List<Alarm> alarms,
        ResourceAlarms resources,
        int featureLevel,
        StateMemoryView stateMemory,
        ClusterView cluster) {

    long total(Counter counter) {
        return totals.getOrDefault(counter, 0L);
    }

    long sumOfHosts(ToLongFunction<HostView> count) {
        return hosts.stream().mapToLong(count).sum();
    }

    long channelCount() {
        return connections.stream()
                .mapToLong(connection -> connection.channels().size())
                .sum();
    }

    long consumerCount() {
        return queues.stream().mapToLong(QueueView::consumers).sum();
    }
}
