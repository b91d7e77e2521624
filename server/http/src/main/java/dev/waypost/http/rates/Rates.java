package dev.waypost.http.rates;

import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The latest rates of virtual hosts, queues and exchanges, and each host's recent samples. Immutable. */
public final class Rates {
    static final Rates NONE = new Rates(0, Map.of(), Map.of(), List.of(), BacklogTrends.NONE, Map.of());

    private static final int KEPT_SAMPLES = 120;
    private static final long LATELY_MILLIS = Duration.ofMinutes(10).toMillis();

    private final long atMillis;
    private final Map<Key, Tally> tallies;
    private final Map<Key, Change> changes;
    private final List<Sample> samples;
    private final BacklogTrends trends;
    private final Map<Key, UnroutableRun> runs;

    /** Ids keep the counters of a deleted host or queue apart from those of a new one with the same name. */
    private sealed interface Key {}

    private record HostKey(long id) implements Key {}

    private record QueueKey(long id) implements Key {}

    private record ExchangeKey(String host, String name) implements Key {}

    /** An exchange's unroutable messages since it last had none for ten minutes. */
    private record UnroutableRun(long countBefore, long lastAtMillis) {}

    private Rates(
            long atMillis,
            Map<Key, Tally> tallies,
            Map<Key, Change> changes,
            List<Sample> samples,
            BacklogTrends trends,
            Map<Key, UnroutableRun> runs) {
        this.atMillis = atMillis;
        this.tallies = tallies;
        this.changes = changes;
        this.samples = samples;
        this.trends = trends;
        this.runs = runs;
    }

    public Change of(HostView host) {
        return changes.getOrDefault(new HostKey(host.id()), Change.NONE);
    }

    public Change of(QueueView queue) {
        return changes.getOrDefault(new QueueKey(queue.id()), Change.NONE);
    }

    public Change of(ExchangeView exchange) {
        return changes.getOrDefault(keyOf(exchange), Change.NONE);
    }

    /** 0 unless the queue's backlog has kept growing for half a minute. */
    public double growthPerSecond(QueueView queue) {
        return trends.growthPerSecond(queue, of(queue).perSecond(Count.ENQUEUED));
    }

    /** The exchange's unroutable messages since it last had none for ten minutes. */
    public long unroutableLately(ExchangeView exchange) {
        long total = exchange.tally().unroutable();
        UnroutableRun run = runs.get(keyOf(exchange));
        long before = run != null
                ? run.countBefore()
                : tallies.getOrDefault(keyOf(exchange), Change.NOTHING).unroutable();
        // An exchange that was declared anew counts from 0.
        return total < before ? total : total - before;
    }

    /** Oldest first. */
    List<Sample> samples() {
        return samples;
    }

    /** The first call only sets the baseline from which rates are computed. */
    Rates next(long nowMillis, List<HostView> hosts, List<QueueView> queues, List<ExchangeView> exchanges) {
        Map<Key, Tally> now = new HashMap<>();
        hosts.forEach(host -> now.put(new HostKey(host.id()), host.tally()));
        queues.forEach(queue -> now.put(new QueueKey(queue.id()), queue.tally()));
        exchanges.forEach(exchange -> now.put(keyOf(exchange), exchange.tally()));
        if (this == NONE || nowMillis <= atMillis) {
            return new Rates(nowMillis, now, Map.of(), List.of(), BacklogTrends.NONE, Map.of());
        }
        Map<Key, Change> changed = new HashMap<>();
        now.forEach((key, after) -> {
            Tally before = tallies.getOrDefault(key, Change.NOTHING);
            if (sum(after) > sum(before)) {
                changed.put(key, new Change(before, after, nowMillis - atMillis));
            }
        });
        Map<String, List<QueueView>> byHost = queues.stream().collect(Collectors.groupingBy(QueueView::host));
        Map<Long, Sample.OfHost> figures = new HashMap<>();
        for (HostView host : hosts) {
            List<QueueView> own = byHost.getOrDefault(host.name(), List.of());
            Change change = changed.get(new HostKey(host.id()));
            long ready = own.stream().mapToLong(QueueView::ready).sum();
            long unacked = own.stream().mapToLong(QueueView::unacked).sum();
            if (change != null || ready + unacked + host.delayed() > 0) {
                figures.put(
                        host.id(),
                        new Sample.OfHost(change == null ? Change.NONE : change, ready, unacked, host.delayed()));
            }
        }
        List<Sample> kept = new ArrayList<>(samples.subList(samples.size() < KEPT_SAMPLES ? 0 : 1, samples.size()));
        kept.add(new Sample(nowMillis, figures));
        return new Rates(nowMillis, now, changed, kept, trends.next(nowMillis, queues), nextRuns(nowMillis, exchanges));
    }

    private Map<Key, UnroutableRun> nextRuns(long nowMillis, List<ExchangeView> exchanges) {
        Map<Key, UnroutableRun> next = new HashMap<>();
        for (ExchangeView exchange : exchanges) {
            Key key = keyOf(exchange);
            UnroutableRun run = runs.get(key);
            long total = exchange.tally().unroutable();
            if (total != tallies.getOrDefault(key, Change.NOTHING).unroutable()) {
                next.put(key, new UnroutableRun(total - unroutableLately(exchange), nowMillis));
            } else if (run != null && nowMillis - run.lastAtMillis() < LATELY_MILLIS) {
                next.put(key, run);
            }
        }
        return next;
    }

    private static Key keyOf(ExchangeView exchange) {
        return new ExchangeKey(exchange.host(), exchange.declaration().name());
    }

    private static long sum(Tally tally) {
        long sum = 0;
        for (Count count : Count.values()) {
            sum += tally.of(count);
        }
        return sum;
    }
}
