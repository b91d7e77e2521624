package dev.waypost.http.metrics;

import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.view.HostView;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Sums the virtual hosts' counters. A deleted host's stay in the sum, since Prometheus reads a drop as a restart. */
final class RunningTotals {
    private final Map<Count, Long> totals = new EnumMap<>(Count.class);
    private Map<Long, Tally> counted = Map.of();

    /** Calls must come in the order in which their views were taken. */
    synchronized Map<Count, Long> including(List<HostView> hosts) {
        for (HostView host : hosts) {
            Tally before = counted.get(host.id());
            for (Count count : Count.values()) {
                totals.merge(count, host.tally().of(count) - (before == null ? 0 : before.of(count)), Long::sum);
            }
        }
        counted = hosts.stream().collect(Collectors.toMap(HostView::id, HostView::tally));
        return Map.copyOf(totals);
    }
}
