package dev.waypost.bus.telemetry;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Event;
import dev.waypost.bus.Monitor;
import dev.waypost.bus.internal.thread.Deadline;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The bus's meters, named {@code waypost.bus.*}. */
public final class BusMetrics implements MeterBinder {
    private static final Duration BACKLOG_CACHE_TTL = Duration.ofSeconds(1);

    /** Topics can hold ids, and a registry keeps every series for ever. */
    private static final int MAX_TOPICS = 1000;

    private final Monitor monitor;
    private final Tags common;
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private Monitor.@Nullable Backlog backlog;
    private Deadline backlogExpiry = Deadline.in(Duration.ZERO);

    public BusMetrics(Bus bus) {
        this(bus, Tags.empty());
    }

    /** The tags tell the buses of one application apart. */
    public BusMetrics(Bus bus, Iterable<Tag> tags) {
        this.common = Tags.of(tags);
        this.monitor = bus.monitor();
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        monitor.listen(event -> record(registry, event));
        gauge(
                registry,
                "outbox.waiting",
                "Messages in the outbox",
                () -> backlog().waiting());
        gauge(
                registry,
                "outbox.stuck",
                "Waiting messages that had no subscriber or no broker group, or were refused",
                () -> backlog().stuck());
        gauge(
                registry,
                "failed",
                "Dead messages that have not been retried",
                () -> backlog().failed());
        gauge(
                registry,
                "keys.held",
                "Keys that wait for a dead message",
                () -> backlog().heldKeys());
        gauge(
                registry,
                "bindings.unhandled",
                "Bindings that no running instance handles",
                () -> monitor.unhandledBindings().size());
        gauge(
                registry,
                "subscriptions.paused",
                "Subscriptions that are paused in this instance",
                () -> monitor.subscriptions().stream()
                        .filter(Monitor.SubscriptionState::paused)
                        .count());
        gauge(
                registry,
                "connected",
                "1 while the broker is connected",
                () -> monitor.broker().connected() ? 1 : 0);
        gauge(
                registry,
                "handlers.running",
                "Handlers that are running",
                () -> monitor.subscriptions().stream()
                        .mapToInt(Monitor.SubscriptionState::running)
                        .sum());
        groups(
                registry,
                "ready",
                group -> group.broker().connected() && group.missingQueues().isEmpty());
        groups(
                registry,
                "incomplete",
                group -> group.broker().connected() && !group.missingQueues().isEmpty());
        groups(registry, "down", group -> !group.broker().connected());
        TimeGauge.builder("waypost.bus.outbox.oldest", this, TimeUnit.MILLISECONDS, it ->
                        (double) it.backlog().oldest().toMillis())
                .description("The age of the oldest message in the outbox")
                .tags(common)
                .strongReference(true)
                .register(registry);
    }

    private void gauge(MeterRegistry registry, String name, String description, Supplier<Number> value) {
        Gauge.builder("waypost.bus." + name, value)
                .description(description)
                .tags(common)
                .register(registry);
    }

    private void groups(MeterRegistry registry, String state, Predicate<Monitor.BrokerGroupState> isIn) {
        Gauge.builder(
                        "waypost.bus.broker.groups",
                        () -> monitor.brokerGroups().stream().filter(isIn).count())
                .description("Broker groups in each state")
                .tags(common.and("state", state))
                .register(registry);
    }

    private void record(MeterRegistry registry, Event event) {
        if (topics.size() < MAX_TOPICS) {
            topics.add(event.topic());
        }
        var tags = common.and(
                "topic",
                topics.contains(event.topic()) ? event.topic() : "(other)",
                "outcome",
                event.kind().name().toLowerCase(Locale.ROOT));
        String group = event.group();
        var timer = group == null
                ? registry.timer("waypost.bus.send", tags)
                : registry.timer("waypost.bus.handle", tags.and("group", group));
        timer.record(event.took());
    }

    /** One query serves all the gauges of a scrape. */
    private synchronized Monitor.Backlog backlog() {
        if (backlog == null || backlogExpiry.hasPassed()) {
            backlog = monitor.backlog();
            backlogExpiry = Deadline.in(BACKLOG_CACHE_TTL);
        }
        return backlog;
    }
}
