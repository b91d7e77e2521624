package dev.waypost.http.metrics;

import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.view.ConnectionView;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.metrics.Exposition.Labelled;
import dev.waypost.http.webhook.Report;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * The figures for one scrape, taken at about one moment.
 *
 * @param totals the counters since the broker started, over all virtual hosts
 */
record Scrape(
        long atMillis,
        List<Labelled<QueueView>> queues,
        List<Labelled<ExchangeView>> exchanges,
        List<Labelled<Report>> webhooks,
        List<ConnectionView> connections,
        Map<Count, Long> totals,
        List<HostView> hosts,
        List<Alarm> alarms,
        Disk disk,
        ClientBudgets budgets,
        StateMemory.Usage stateMemory,
        ClusterView cluster) {
    record Disk(long freeBytes, long minFreeBytes, boolean hasAlarm) {}

    long total(Count count) {
        return totals.getOrDefault(count, 0L);
    }

    long overHosts(ToLongFunction<HostView> count) {
        return hosts.stream().mapToLong(count).sum();
    }

    long channelCount() {
        return connections.stream()
                .mapToLong(connection -> connection.channels().size())
                .sum();
    }

    long consumerCount() {
        return queues.stream().mapToLong(queue -> queue.subject().consumers()).sum();
    }
}
