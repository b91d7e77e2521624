package dev.waypost.http.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsRouteTest {
    private static final String ORDERS = "{queue=\"orders\",vhost=\"/\"}";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void aQueuesDepthsAgeAndLatencyAreServedAlsoUnderRabbitMqsNames() throws Exception {
        Channel channel = broker.channel();
        channel.queueDeclare("orders", true, false, false, Map.of("x-delayed-retry-min", 3_600_000));
        long beforeMillis = System.currentTimeMillis();
        for (int i = 0; i < 8; i++) {
            channel.basicPublish("", "orders", null, new byte[0]);
        }
        channel.basicAck(channel.basicGet("orders", false).getEnvelope().getDeliveryTag(), false);
        channel.basicNack(channel.basicGet("orders", false).getEnvelope().getDeliveryTag(), false, true);
        channel.basicGet("orders", false);
        channel.basicGet("orders", false);

        Map<String, Double> series =
                await().until(this::scrape, all -> all.get("waypost_queue_oldest_message_age_seconds" + ORDERS) > 0);
        assertThat(series)
                .containsEntry("waypost_queue_messages_ready" + ORDERS, 4.0)
                .containsEntry("waypost_queue_messages_unacked" + ORDERS, 2.0)
                .containsEntry("waypost_queue_messages_retrying" + ORDERS, 1.0)
                .containsEntry("waypost_queue_messages_published_total" + ORDERS, 8.0)
                .containsEntry("waypost_queue_messages_acked_total" + ORDERS, 1.0)
                .containsEntry("waypost_queue_messages_failed_total" + ORDERS, 1.0)
                .containsEntry("waypost_queue_latency_seconds_count" + ORDERS, 4.0)
                .containsEntry("waypost_queue_latency_seconds_bucket{queue=\"orders\",vhost=\"/\",le=\"300.0\"}", 4.0)
                .containsEntry("waypost_latency_seconds_count{vhost=\"/\"}", 4.0)
                .containsKey("waypost_latency_seconds_bucket{vhost=\"/\",le=\"0.022\"}")
                .containsEntry("rabbitmq_queue_messages" + ORDERS, 7.0)
                .containsEntry("rabbitmq_queue_messages_ready" + ORDERS, 4.0)
                .containsEntry("rabbitmq_queue_messages_unacked" + ORDERS, 2.0)
                .containsEntry("rabbitmq_queue_consumers" + ORDERS, 0.0)
                .containsEntry("rabbitmq_connections", 1.0)
                .containsEntry("rabbitmq_global_messages_received_total{protocol=\"amqp091\"}", 8.0);
        assertThat(series.get("waypost_queue_oldest_message_age_seconds" + ORDERS))
                .isLessThanOrEqualTo((System.currentTimeMillis() - beforeMillis) / 1000.0 + 1);
    }

    @Test
    void unroutableMessagesAreCountedAndStaySoWhenTheirHostIsDeleted() throws Exception {
        broker.settings().virtualHost("shop");
        Channel channel =
                broker.connect(factory -> factory.setVirtualHost("shop")).createChannel();
        channel.confirmSelect();
        channel.basicPublish("amq.direct", "none", false, null, new byte[0]);
        channel.basicPublish("amq.direct", "none", false, null, new byte[0]);
        channel.basicPublish("amq.direct", "none", true, null, new byte[0]);
        channel.waitForConfirmsOrDie();
        assertThat(scrape())
                .containsEntry(
                        "waypost_exchange_messages_unroutable_total{exchange=\"amq.direct\",vhost=\"shop\"}", 3.0);

        broker.api().delete("/api/vhosts/shop").ok();
        assertThat(scrape())
                .containsEntry("waypost_messages_unroutable_total", 3.0)
                .containsEntry("rabbitmq_global_messages_unroutable_dropped_total{protocol=\"amqp091\"}", 2.0)
                .containsEntry("rabbitmq_global_messages_unroutable_returned_total{protocol=\"amqp091\"}", 1.0);
    }

    @Test
    void theMemoryForStateIsServedByVirtualHost() throws Exception {
        String used = "waypost_state_memory_used_bytes{vhost=\"/\"}";
        double before = scrape().get(used);

        broker.channel().queueDeclare("orders", true, false, false, Map.of("note", "n".repeat(10_000)));

        Map<String, Double> series = scrape();
        assertThat(series.get(used)).isBetween(before + 10_000, series.get("waypost_state_memory_limit_bytes"));
    }

    @Test
    void theDiskAlarmIsServed() throws Exception {
        assertThat(scrape()).containsEntry("waypost_disk_alarm", 0.0);
        broker.restart();
        broker.settings().minFreeDisk(1L << 60);

        assertThat(scrape())
                .containsEntry("waypost_disk_alarm", 1.0)
                .containsEntry("rabbitmq_alarms_free_disk_space_watermark", 1.0)
                .containsEntry("rabbitmq_disk_space_available_limit_bytes", Math.pow(2, 60));
    }

    @Test
    void aNameStaysText() {
        broker.settings().virtualHost("a\"} 1\nfake\\ü");
        assertThat(scrape())
                .containsKey(
                        "waypost_exchange_messages_published_total{exchange=\"amq.topic\",vhost=\"a\\\"} 1\\nfake\\\\ü\"}");
    }

    @Test
    void theMetricsPortNeedsNoLoginAndServesNothingElse() {
        broker.settings().metricsPort(0);
        URI metrics = broker.running().metricsUri();
        TestApiClient apart = TestApiClient.at(URI.create("http://" + metrics.getAuthority()));

        assertThat(apart.get(metrics.getPath()).ok().header("Content-Type")).startsWith("text/plain; version=0.0.4");
        assertThat(apart.as("guest", "guest").get("/api/overview").status()).isEqualTo(404);
        assertThat(broker.anonymous().get("/metrics").status()).isEqualTo(401);
        assertThat(broker.user("ann", "management").get("/metrics").status()).isEqualTo(401);
        assertThat(broker.user("prometheus", "monitoring").get("/metrics").status())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"monitoring/alerts.yml", "monitoring/dashboard.json", "docs/reference/metrics.md"})
    void everySeriesThatIsNamedIsServed(String file) throws Exception {
        // The webhook's queue stays empty, so nothing is ever sent.
        broker.settings().webhookDestination("http://receiver.invalid");
        Channel channel = broker.channel();
        channel.queueDeclare("idle", true, false, false, Map.of());
        channel.queueDeclare("orders", true, false, false, Map.of());
        broker.api().post("/api/gateway/%2F/publish?routing_key=orders", "a").ok();
        channel.basicGet("orders", true);
        broker.api()
                .put(
                        "/api/webhooks/%2F/hook",
                        Map.of("queue", "idle", "url", "http://receiver.invalid", "secret", "A".repeat(32)))
                .ok();

        Stream<String> named = Pattern.compile("\\b(waypost|rabbitmq)_\\w+")
                .matcher(Files.readString(Path.of("../..", file)))
                .results()
                .map(MatchResult::group);
        assertThat(named)
                .hasSizeGreaterThan(5)
                .isSubsetOf(scrape().keySet().stream()
                        .map(series -> series.replaceFirst("\\{.*", ""))
                        .toList());
    }

    private Map<String, Double> scrape() {
        return broker.api()
                .get("/metrics")
                .ok()
                .text()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
    }
}
