package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** RabbitMQ's Java client prepares messages, and it or an operator commits them or rolls them back. */
class PreparedRoutesTest {
    private static final String PREPARED = "/api/prepared/%2F";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private Channel channel;

    @BeforeEach
    void connect() throws Exception {
        channel = broker.channel();
        channel.confirmSelect();
        channel.queueDeclare("orders", true, false, false, null);
        channel.queueDeclare("checks", true, false, false, null);
    }

    @Test
    void aLargeMessageOutlivesARestartAndIsCommittedInAnswerToItsCheck() throws Exception {
        byte[] body = new byte[1 << 20];
        new Random(1).nextBytes(body);
        prepare("order-1", 200, body);
        broker.restart();
        connect();

        GetResponse check = await().until(() -> channel.basicGet("checks", true), Objects::nonNull);
        assertThat(channel.messageCount("orders")).isZero();
        decide("commit", check.getProps().getCorrelationId());

        GetResponse order = channel.basicGet("orders", true);
        assertThat(order.getBody()).isEqualTo(body);
        assertThat(order.getProps().getHeaders()).isEmpty();
        assertThatThrownBy(() -> decide("rollback", "order-1"))
                .hasMessageContainingAll("406", "x-prepare 'order-1' cannot be rolled back: it was committed");
    }

    @Test
    void anOperatorSeesWhatIsOpenAndDecidesIt() throws Exception {
        prepare("../stuck", 1, new byte[0]);
        prepare("waiting", 3_600_000, new byte[0]);
        prepare("waiting", 3_600_000, new byte[0]);
        await().until(() -> broker.api().get(PREPARED).text().contains("undecided"));

        assertThat(broker.api()
                        .get(PREPARED + "?columns=id,state,messages,checks")
                        .text())
                .isEqualTo("""
                        [{"id":"../stuck","state":"undecided","messages":1,"checks":15},\
                        {"id":"waiting","state":"prepared","messages":2,"checks":0}]""");
        assertThat(broker.api().get("/metrics").text())
                .contains("\nwaypost_messages_prepared 2", "\nwaypost_messages_undecided 1");

        assertThat(post("commit", "../stuck").json().get("messages").asInt()).isOne();
        assertThat(post("rollback", "waiting").json().get("messages").asInt()).isEqualTo(2);
        assertThat(post("commit", "../stuck").json().get("messages").asInt()).isZero();
        assertThat(post("commit", "waiting").reason(400)).endsWith("it was rolled back");
        assertThat(post("commit", "").reason(400)).contains("'id'");
        assertThat(broker.api().get("/api/prepared").json()).isEmpty();
        assertThat(channel.messageCount("orders")).isOne();
        JsonNode dropped =
                broker.api().get("/api/messages/%2F?state=rolled_back").json();
        assertThat(dropped.findValuesAsText("transaction_id")).containsExactly("waiting", "waiting");
        JsonNode events = broker.api()
                .get("/api/messages/%2F/" + dropped.at("/items/0/ref").asText())
                .json()
                .get("events");
        assertThat(events.findValuesAsText("type")).containsExactly("published", "prepared", "rolled_back");
        assertThat(events.at("/2/connection").asText()).startsWith("HTTP API");
    }

    @Test
    void aUserWhoMayNotWriteToItsExchangeNeitherSeesNorDecidesATransaction() throws Exception {
        prepare("order-1", 3_600_000, new byte[0]);
        TestApiClient outsider = broker.user("outsider", "management");
        broker.permit("outsider", "/", "", "^amq.topic$", "");

        assertThat(outsider.get(PREPARED).json()).isEmpty();
        assertThat(outsider.post(PREPARED + "/commit", Map.of("id", "order-1")).reason(401))
                .contains("write access to exchange 'amq.default'");
    }

    private void prepare(String id, int timeoutMillis, byte[] body) throws Exception {
        publish(
                "",
                "orders",
                Map.of("x-prepare", id, "x-prepare-check", "checks", "x-prepare-timeout", timeoutMillis),
                body);
    }

    private void decide(String action, String id) throws Exception {
        publish("waypost.control", action, Map.of("x-prepare", id), new byte[0]);
    }

    private void publish(String exchange, String key, Map<String, Object> headers, byte[] body) throws Exception {
        channel.basicPublish(
                exchange,
                key,
                new AMQP.BasicProperties.Builder().headers(headers).build(),
                body);
        channel.waitForConfirmsOrDie();
    }

    private TestApiClient.Response post(String action, String id) {
        return broker.api().post(PREPARED + "/" + action, Map.of("id", id));
    }
}
