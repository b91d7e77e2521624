package dev.waypost.http.rates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tallies;
import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.topology.ExchangeDeclaration;
import dev.waypost.engine.topology.HostProfile;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.http.fixture.Api;
import dev.waypost.http.fixture.TestBroker;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RatesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private final Tallies tallies = new Tallies();
    private Rates rates = Rates.NONE;

    @Test
    void aRateIsTheGrowthSinceTheSampleBefore() {
        count("a", Count.PUBLISHED, 1000);
        sampleAt(0);
        count("a", Count.PUBLISHED, 25);
        count("b", Count.PUBLISHED, 5);
        sampleAt(2000);

        assertThat(MessageStats.of(hosts(), rates).toString())
                .startsWith("{\"publish\":1030,\"publish_details\":{\"rate\":15.0}");
        assertThat(latest(hosts().subList(1, 2)).get("publish_rate").asDouble()).isEqualTo(2.5);

        sampleAt(4000);
        assertThat(latest(hosts()).get("publish_rate").asDouble()).isZero();
    }

    @Test
    void latencyIsEstimatedFromTheLatestDeliveriesAlone() {
        tallies.of("a").waited(10_000);
        sampleAt(0);
        count("a", Count.DELIVERED, 100);
        IntStream.range(0, 100).forEach(i -> tallies.of("a").waited(i < 98 ? 7 : 400));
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
                Tally queue = tallies.within(random.nextBoolean() ? "a" : "b");
                queue.count(Count.DELIVERED);
                queue.waited(wait);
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
        Tally tally = tallies.within("a");
        var declaration = new ExchangeDeclaration("orders", ExchangeType.TOPIC, true, false, false, FieldTable.EMPTY);
        Supplier<ExchangeView> exchange = () -> new ExchangeView("a", declaration, null, 0, tally.copy());
        LongConsumer sampleAtMinute =
                minute -> rates = rates.next(minute * 60_000, hosts(), List.of(), List.of(exchange.get()));
        sampleAtMinute.accept(0);
        tally.count(Count.DROPPED);
        sampleAtMinute.accept(1);
        tally.count(Count.RETURNED);
        sampleAtMinute.accept(9);
        sampleAtMinute.accept(18);
        assertThat(rates.unroutableLately(exchange.get())).isEqualTo(2);

        sampleAtMinute.accept(19);
        assertThat(rates.unroutableLately(exchange.get())).isZero();
        tally.count(Count.DROPPED);
        assertThat(rates.unroutableLately(exchange.get())).isOne();
    }

    @Test
    void tenMinutesAreKept() {
        IntStream.rangeClosed(0, 200).forEach(i -> sampleAt(i * 5000L));

        assertThat(rates.samples())
                .hasSize(120)
                .first()
                .extracting(Sample::atMillis)
                .isEqualTo(405_000L);
    }

    @Test
    void aRunningBrokerIsSampledAndAUserSeesOnlyTheirHosts() {
        Api api = broker.api();
        Api outsider = broker.user("ann", "management");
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

    private void count(String host, Count count, int times) {
        IntStream.range(0, times).forEach(i -> tallies.of(host).count(count));
    }

    private List<HostView> hosts() {
        return List.of(
                new HostView(
                        1,
                        "a",
                        HostProfile.PLAIN,
                        0,
                        0,
                        0,
                        0,
                        0,
                        tallies.of("a").copy()),
                new HostView(
                        2,
                        "b",
                        HostProfile.PLAIN,
                        0,
                        0,
                        0,
                        0,
                        0,
                        tallies.of("b").copy()));
    }

    private void sampleAt(long millis) {
        rates = rates.next(millis, hosts(), List.of(), List.of());
    }

    private JsonNode latest(List<HostView> visible) {
        return rates.samples().get(rates.samples().size() - 1).json(visible);
    }
}
