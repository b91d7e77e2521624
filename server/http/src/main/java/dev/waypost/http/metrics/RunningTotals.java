package dev.waypost.http.metrics;

import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.MessageCounters;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Sums the virtual hosts' counters. A deleted host's stay in the sum, since Prometheus reads a drop as a restart. */
final class RunningTotals {
    private final Map<Counter, Long> totals = new EnumMap<>(Counter.class);
    private Map<Long, MessageCounters> counted = Map.of();

    /** Calls must come in the order in which their views were taken. */
    synchronized Map<Counter, Long> update(List<HostView> hosts) {
        for (HostView host : hosts) {
            MessageCounters before = counted.get(host.id());
            for (Counter counter : Counter.values()) {
                totals.merge(
                        counter, host.counters().of(counter) - (before == null ? 0 : before.of(counter)), Long::sum);
            }
        }
        counted = hosts.stream().collect(Collectors.toMap(HostView::id, HostView::counters));
        return Map.copyOf(totals);
    }
}
