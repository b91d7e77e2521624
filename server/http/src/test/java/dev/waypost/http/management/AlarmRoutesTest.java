package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AlarmRoutesTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void anAlarmIsListedFailsTheCheckAndIsAMetricUntilItIsDismissed() throws Exception {
        Channel channel = broker.channel();
        channel.queueDeclare(
                "orders",
                true,
                false,
                false,
                Map.of(
                        "x-message-ttl",
                        0,
                        "x-dead-letter-exchange",
                        "amq.direct",
                        "x-dead-letter-strategy",
                        "at-least-once",
                        "x-overflow",
                        "reject-publish"));
        channel.basicPublish("", "orders", null, new byte[0]);
        TestApiClient api = broker.api();

        JsonNode alarm = await().until(() -> api.get("/api/alarms").json(), all -> !all.isEmpty())
                .get(0);
        assertThat(alarm.get("queue").asText()).isEqualTo("orders");
        assertThat(api.get("/api/health/checks/alarms").reason(503)).contains("A dead letter of queue 'orders'");
        api.get("/api/health/checks/local-alarms").ok();
        assertThat(api.get("/metrics").text()).contains("waypost_alarms{kind=\"unroutable_dead_letter\"} 1");

        broker.user("stranger", "management");
        api.delete("/api/permissions/%2F/stranger");
        assertThat(api.as("stranger", HttpTestBroker.PASSWORD)
                        .get("/api/alarms")
                        .json())
                .isEmpty();

        api.delete("/api/alarms/" + alarm.get("id").asText()).ok();
        assertThat(api.get("/api/alarms").json().findValuesAsText("id"))
                .doesNotContain(alarm.get("id").asText());
    }
}
