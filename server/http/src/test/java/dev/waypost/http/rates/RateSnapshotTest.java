package dev.waypost.http.rates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RateSnapshotTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private final HostCounters hostCounters = new HostCounters();
    private RateSnapshot rates = RateSnapshot.NONE;

    @Test
    void aRateIsTheGrowthSinceTheSampleBefore() {
        count("a", Counter.PUBLISHED, 1000);
        sampleAt(0);
        count("a", Counter.PUBLISHED, 25);
        count("b", Counter.PUBLISHED, 5);
        sampleAt(2000);

        assertThat(MessageStats.of(hosts(), rates).toString())
                .startsWith("{\"publish\":1030,\"publish_details\":{\"rate\":15.0}");
        assertThat(latest(hosts().subList(1, 2)).get("publish_rate").asDouble()).isEqualTo(2.5);

        sampleAt(4000);
        assertThat(latest(hosts()).get("publish_rate").asDouble()).isZero();
    }

    @Test
    void latencyIsEstimatedFromTheLatestDeliveriesAlone() {
        hostCounters.of("a").recordWait(10_000);
        sampleAt(0);
        count("a", Counter.DELIVERED, 100);
        IntStream.range(0, 100).forEach(i -> hostCounters.of("a").recordWait(i < 98 ? 7 : 400));
        sampleAt(5000);

        assertThat(latest(hosts()).get("latency_p50_ms").asDouble()).isEqualTo(7);
        assertThat(latest(hosts()).get("latency_p99_ms").asDouble()).isBetween(380.0, 420.0);
        assertThat(latest(hosts().subList(1, 2)).get("latency_p50_ms").isNull()).isTrue();
    }

    @Test
    void percentilesAreWithinATenthFromMillisecondsToMonths() {
        Random random = new Random(1);
        sampleAt(0);
        for (int round = 1; round <= 300; round++) {
            long longest = (long) Math.pow(10, round / 30.0);
            long[] waits = random.longs(1 + random.nextInt(200), 0, longest + 1)
                    .sorted()
                    .toArray();
            for (long wait : waits) {
                MessageCounters queue = hostCounters.newChild(random.nextBoolean() ? "a" : "b");
                queue.increment(Counter.DELIVERED);
                queue.recordWait(wait);
            }
            sampleAt(round * 5000L);

            Map.of("latency_p50_ms", 0.5, "latency_p99_ms", 0.99)
                    .forEach((field, fraction) -> assertThat(
                                    latest(hosts()).get(field).asDouble())
                            .isCloseTo(
                                    (double) waits[(int) Math.ceil(waits.length * fraction) - 1],
                                    Percentage.withPercentage(5)));
        }
    }

    @Test
    void unroutableMessagesAreRecentUntilTenMinutesPassWithoutAny() {
        MessageCounters counters = hostCounters.newChild("a");
        var declaration = new ExchangeDeclaration("orders", ExchangeType.TOPIC, true, false, false, FieldTable.EMPTY);
        Supplier<ExchangeView> exchange = () -> new ExchangeView("a", declaration, null, 0, counters.copy());
        LongConsumer sampleAtMinute =
                minute -> rates = rates.next(minute * 60_000, hosts(), List.of(), List.of(exchange.get()));
        sampleAtMinute.accept(0);
        counters.increment(Counter.DROPPED);
        sampleAtMinute.accept(1);
        counters.increment(Counter.RETURNED);
        sampleAtMinute.accept(9);
        sampleAtMinute.accept(18);
        assertThat(rates.recentUnroutable(exchange.get())).isEqualTo(2);

        sampleAtMinute.accept(19);
        assertThat(rates.recentUnroutable(exchange.get())).isZero();
        counters.increment(Counter.DROPPED);
        assertThat(rates.recentUnroutable(exchange.get())).isOne();
    }

    @Test
    void tenMinutesAreKept() {
        IntStream.rangeClosed(0, 200).forEach(i -> sampleAt(i * 5000L));

        assertThat(rates.samples())
                .hasSize(120)
                .first()
                .extracting(ChartSample::atMillis)
                .isEqualTo(405_000L);
    }

    @Test
    void aRunningBrokerIsSampledAndAUserSeesOnlyTheirHosts() {
        TestApiClient api = broker.api();
        TestApiClient outsider = broker.user("ann", "management");
        api.put("/api/queues/%2F/orders", "").ok();
        api.post("/api/exchanges/%2F/amq.default/publish", Map.of("routing_key", "orders", "payload", ""))
                .ok();

        await().until(() ->
                api.get("/api/samples").json().findValuesAsText("ready").contains("1"));

        assertThat(api.get("/api/queues/%2F/orders")
                        .json()
                        .at("/message_stats/publish_details/rate")
                        .asDouble())
                .isPositive();
        assertThat(outsider.get("/api/samples").json().findValuesAsText("ready"))
                .containsOnly("0");
    }

    private void count(String host, Counter counter, int times) {
        IntStream.range(0, times).forEach(i -> hostCounters.of(host).increment(counter));
    }

    private List<HostView> hosts() {
        return List.of(
                new HostView(
                        1,
                        "a",
                        HostMetadata.DEFAULT,
                        0,
                        0,
                        0,
                        0,
                        0,
                        hostCounters.of("a").copy()),
                new HostView(
                        2,
                        "b",
                        HostMetadata.DEFAULT,
                        0,
                        0,
                        0,
                        0,
                        0,
                        hostCounters.of("b").copy()));
    }

    private void sampleAt(long millis) {
        rates = rates.next(millis, hosts(), List.of(), List.of());
    }

    private JsonNode latest(List<HostView> visible) {
        return rates.samples().get(rates.samples().size() - 1).json(visible);
    }
}
