package dev.waypost.http.metrics;

import dev.waypost.broker.Backstage;
import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.view.ConnectionView;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.metrics.Exposition.Labelled;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import dev.waypost.http.webhook.Couriers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Serves {@code /metrics}. The engine only copies its counters, in slices; another thread renders the text. */
public final class Metrics {
    private final Desk desk;
    private final Couriers couriers;
    private final RunningTotals totals = new RunningTotals();

    public Metrics(Desk desk, Couriers couriers) {
        this.desk = desk;
        this.couriers = couriers;
    }

    public Route route(Access access) {
        return Route.get("/metrics", access, "Metrics for Prometheus")
                .produces("text/plain")
                .with(Route.Trait.LENIENT)
                .to(call -> scrape().thenApply(scrape -> Reply.stream(Exposition.CONTENT_TYPE, stream -> {
                    Exposition out = new Exposition(stream);
                    WaypostSeries.write(scrape, out);
                    ClusterSeries.write(scrape.cluster(), out);
                    RabbitMqSeries.write(scrape, out);
                })));
    }

    private CompletableFuture<Scrape> scrape() {
        CompletableFuture<List<QueueView>> queues = desk.queues(host -> true);
        CompletableFuture<List<ExchangeView>> exchanges = desk.exchanges(host -> true);
        CompletableFuture<Whole> whole = desk.ask(office -> {
            List<HostView> hosts = office.views().hosts();
            return new Whole(
                    office.views().connections(),
                    totals.including(hosts),
                    hosts,
                    office.alarms().all(),
                    office.hosts().memory().usage());
        });
        return CompletableFuture.allOf(queues, exchanges, whole)
                .thenApply(all -> assemble(queues.join(), exchanges.join(), whole.join()));
    }

    private Scrape assemble(List<QueueView> queues, List<ExchangeView> exchanges, Whole whole) {
        Backstage broker = desk.backstage();
        return new Scrape(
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
                couriers.reports().entrySet().stream()
                        .map(entry -> Labelled.of(
                                entry.getValue(),
                                "vhost",
                                entry.getKey().host(),
                                "webhook",
                                entry.getKey().name()))
                        .toList(),
                whole.connections().get(),
                whole.totals(),
                whole.hosts(),
                whole.alarms(),
                new Scrape.Disk(broker.freeDiskBytes(), broker.settings().minFreeDiskBytes(), broker.hasDiskAlarm()),
                broker.budgets(),
                whole.stateMemory(),
                broker.membership().view());
    }

    private record Whole(
            Supplier<List<ConnectionView>> connections,
            Map<Count, Long> totals,
            List<HostView> hosts,
            List<Alarm> alarms,
            StateMemory.Usage stateMemory) {}
}
