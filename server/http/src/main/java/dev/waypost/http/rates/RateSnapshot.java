package dev.waypost.http.rates;

import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.api.view.QueueView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The latest rates of virtual hosts, queues and exchanges, and each host's recent samples. Immutable. */
public final class RateSnapshot {
    /** As the time of a snapshot that has no counters, it makes the next one a baseline. */
    private static final long NEVER = Long.MAX_VALUE;

    static final RateSnapshot NONE = baseline(NEVER, Map.of(), List.of());

    private static final int KEPT_SAMPLES = 120;
    private static final long RECENT_MILLIS = Duration.ofMinutes(10).toMillis();

    private final long atMillis;
    private final Map<Key, MessageCounters> countersByKey;
    private final Map<Key, CounterDelta> deltas;
    private final List<ChartSample> samples;
    private final BacklogTrends trends;
    private final Map<Key, UnroutableRun> runs;

    /** Ids keep the counters of a deleted host or queue apart from those of a new one with the same name. */
    private sealed interface Key {}

    private record HostKey(long id) implements Key {}

    private record QueueKey(long id) implements Key {}

    private record ExchangeKey(String host, String name) implements Key {}

    /** An exchange's unroutable messages since it last had none for ten minutes. */
    private record UnroutableRun(long countBefore, long lastAtMillis) {}

    private RateSnapshot(
            long atMillis,
            Map<Key, MessageCounters> countersByKey,
            Map<Key, CounterDelta> deltas,
            List<ChartSample> samples,
            BacklogTrends trends,
            Map<Key, UnroutableRun> runs) {
        this.atMillis = atMillis;
        this.countersByKey = countersByKey;
        this.deltas = deltas;
        this.samples = samples;
        this.trends = trends;
        this.runs = runs;
    }

    CounterDelta of(HostView host) {
        return deltas.getOrDefault(new HostKey(host.id()), CounterDelta.NONE);
    }

    CounterDelta of(QueueView queue) {
        return deltas.getOrDefault(new QueueKey(queue.id()), CounterDelta.NONE);
    }

    CounterDelta of(ExchangeView exchange) {
        return deltas.getOrDefault(keyOf(exchange), CounterDelta.NONE);
    }

    public double enqueuedPerSecond(QueueView queue) {
        return of(queue).perSecond(Counter.ENQUEUED);
    }

    /** 0 unless the queue's backlog has kept growing for half a minute. */
    public double growthPerSecond(QueueView queue) {
        return trends.growthPerSecond(queue, enqueuedPerSecond(queue));
    }

    /** The exchange's unroutable messages since it last had none for ten minutes. */
    public long recentUnroutable(ExchangeView exchange) {
        long total = exchange.counters().unroutable();
        UnroutableRun run = runs.get(keyOf(exchange));
        long before = run != null
                ? run.countBefore()
                : countersByKey
                        .getOrDefault(keyOf(exchange), CounterDelta.NOTHING)
                        .unroutable();
        // An exchange that was declared anew counts from 0.
        return total < before ? total : total - before;
    }

    /** Oldest first. */
    List<ChartSample> samples() {
        return samples;
    }

    /** Only the samples, for another broker, whose counters start from 0. */
    RateSnapshot restarted() {
        return baseline(NEVER, Map.of(), samples);
    }

    /** Only the samples, and one more that the leader has taken. */
    RateSnapshot with(ChartSample copied) {
        return baseline(NEVER, Map.of(), samplesAnd(copied));
    }

    /** The first call only sets the baseline from which rates are computed. */
    RateSnapshot next(long nowMillis, List<HostView> hosts, List<QueueView> queues, List<ExchangeView> exchanges) {
        Map<Key, MessageCounters> now = new HashMap<>();
        hosts.forEach(host -> now.put(new HostKey(host.id()), host.counters()));
        queues.forEach(queue -> now.put(new QueueKey(queue.id()), queue.counters()));
        exchanges.forEach(exchange -> now.put(keyOf(exchange), exchange.counters()));
        if (nowMillis <= atMillis) {
            return baseline(
                    nowMillis,
                    now,
                    samples.stream()
                            .filter(sample -> sample.atMillis() < nowMillis)
                            .toList());
        }
        Map<Key, CounterDelta> changed = new HashMap<>();
        now.forEach((key, after) -> {
            MessageCounters before = countersByKey.getOrDefault(key, CounterDelta.NOTHING);
            if (sum(after) > sum(before)) {
                changed.put(key, new CounterDelta(before, after, nowMillis - atMillis));
            }
        });
        Map<String, List<QueueView>> byHost = queues.stream().collect(Collectors.groupingBy(QueueView::host));
        Map<Long, ChartSample.OfHost> figures = new HashMap<>();
        for (HostView host : hosts) {
            List<QueueView> own = byHost.getOrDefault(host.name(), List.of());
            CounterDelta delta = changed.getOrDefault(new HostKey(host.id()), CounterDelta.NONE);
            long ready = own.stream().mapToLong(QueueView::ready).sum();
            long unacked = own.stream().mapToLong(QueueView::unacked).sum();
            if (changed.containsKey(new HostKey(host.id())) || ready + unacked + host.delayed() > 0) {
                figures.put(host.id(), new ChartSample.OfHost(delta, ready, unacked, host.delayed()));
            }
        }
        List<ChartSample> kept = samplesAnd(new ChartSample(nowMillis, figures));
        return new RateSnapshot(
                nowMillis, now, changed, kept, trends.next(nowMillis, queues), nextRuns(nowMillis, exchanges));
    }

    private static RateSnapshot baseline(long atMillis, Map<Key, MessageCounters> counters, List<ChartSample> samples) {
        return new RateSnapshot(atMillis, counters, Map.of(), samples, BacklogTrends.NONE, Map.of());
    }

    private List<ChartSample> samplesAnd(ChartSample latest) {
        List<ChartSample> kept =
                new ArrayList<>(samples.subList(samples.size() < KEPT_SAMPLES ? 0 : 1, samples.size()));
        kept.add(latest);
        return kept;
    }

    private Map<Key, UnroutableRun> nextRuns(long nowMillis, List<ExchangeView> exchanges) {
        Map<Key, UnroutableRun> next = new HashMap<>();
        for (ExchangeView exchange : exchanges) {
            Key key = keyOf(exchange);
            UnroutableRun run = runs.get(key);
            long total = exchange.counters().unroutable();
            if (total != countersByKey.getOrDefault(key, CounterDelta.NOTHING).unroutable()) {
                next.put(key, new UnroutableRun(total - recentUnroutable(exchange), nowMillis));
            } else if (run != null && nowMillis - run.lastAtMillis() < RECENT_MILLIS) {
                next.put(key, run);
            }
        }
        return next;
    }

    private static Key keyOf(ExchangeView exchange) {
        return new ExchangeKey(exchange.host(), exchange.declaration().name());
    }

    private static long sum(MessageCounters counters) {
        long sum = 0;
        for (Counter counter : Counter.values()) {
            sum += counters.of(counter);
        }
        return sum;
    }
}
