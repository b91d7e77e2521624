package dev.waypost.http.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GatewayRoutesTest {
    private static final String PUBLISH = "/api/gateway/%2F/publish?routing_key=";
    private static final String ORDERS = "/api/gateway/%2F/queues/orders/";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void aPublishCarriesItsPropertiesAndWaypostsHeadersButNoOtherHeader() throws Exception {
        declare(Map.of());
        broker.api()
                .with("Content-Type", "application/json")
                .with("X-Order-Key", "account-7")
                .with("X-Api-Key", "a proxy's")
                .post(
                        PUBLISH + "orders&message_id=m-1&correlation_id=c&priority=3&timestamp=17&type=placed&headers="
                                + URLEncoder.encode("{\"shop\":\"büro\",\"n\":2}", UTF_8),
                        "{\"id\":1}")
                .ok();
        broker.restart();

        GetResponse got = broker.channel().basicGet("orders", true);
        assertThat(got.getBody()).asString(UTF_8).isEqualTo("{\"id\":1}");
        assertThat(got.getProps())
                .extracting("contentType", "messageId", "correlationId", "priority", "type", "deliveryMode")
                .containsExactly("application/json", "m-1", "c", 3, "placed", 2);
        assertThat(new TreeMap<>(got.getProps().getHeaders())).hasToString("{n=2, shop=büro, x-order-key=account-7}");
    }

    @Test
    void binaryPropertiesAndHeadersArePulledInBase64AndCanBePublishedSo() throws Exception {
        declare(Map.of());
        String types = "{\"correlation_id\":\"base64\",\"headers\":{\"id\":\"binary base64\"}}";
        String publish = PUBLISH + "orders&correlation_id=_&types=" + URLEncoder.encode(types, UTF_8) + "&headers="
                + URLEncoder.encode("{\"id\":\"gAE=\"}", UTF_8);
        assertThat(broker.api().post(publish, "").reason(400)).isEqualTo("'correlation_id' must be Base64");
        broker.api().post(publish.replace("=_", "=gAD%2B"), "").ok();

        assertThat(pull("").get(0).get("properties"))
                .hasToString("{\"headers\":{\"id\":\"gAE=\"},\"delivery_mode\":2,\"correlation_id\":\"gAD+\",\"types\":"
                        + types + "}");
    }

    @Test
    void aDelayedPublishWaitsAndCanBeCancelled() throws Exception {
        declare(Map.of());
        broker.api()
                .with("x-deliver-in", "3600000")
                .post(PUBLISH + "orders&message_id=m-1", "later")
                .ok();
        assertThat(count("messages_delayed")).isEqualTo(1);
        assertThat(pull("")).isEmpty();

        broker.api()
                .with("x-message-id", "m-1")
                .post(PUBLISH + "cancel&exchange=waypost.control", "")
                .ok();
        await().until(() -> broker.api()
                .get("/api/messages/%2F?id=m-1")
                .json()
                .at("/items/0/state")
                .asText()
                .equals("cancelled"));
    }

    @Test
    void aPublishThatFailsSaysWhy() throws Exception {
        broker.settings().maxMessageSize(10).maxHeaderNesting(2);
        declare(Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        TestApiClient api = broker.api();

        assertThat(api.post(PUBLISH + "nowhere", "x").reason(404))
                .isEqualTo("exchange '' routes the key 'nowhere' to no queue");
        assertThat(api.post(PUBLISH + "orders&exchange=none", "x").reason(404)).contains("no exchange 'none'");
        assertThat(api.post(PUBLISH + "orders", "x").reason(503)).contains("full queue");
        assertThat(api.post(PUBLISH + "orders", "eleven long").reason(413)).contains("10 bytes");
        assertThat(api.post(PUBLISH + "orders&priority=high", "x").reason(400)).contains("priority");
        assertThat(api.post(PUBLISH + "orders&headers=%7B", "x").reason(400)).contains("headers", "not valid JSON");
        assertThat(api.post(PUBLISH + "orders&headers=%7B%22a%22:%5B%5B1%5D%5D%7D", "x")
                        .reason(400))
                .contains("max-header-nesting");
        assertThat(api.post(PUBLISH + "orders&user_id=ann", "x").reason(400)).contains("user_id");
        assertThat(api.with("x-deliver-in", "soon")
                        .post(PUBLISH + "orders", "x")
                        .reason(400))
                .contains("x-deliver-in");
        assertThat(api.with("Content-Type", "a".repeat(256))
                        .post(PUBLISH + "orders", "x")
                        .reason(400))
                .contains("Content-Type");
    }

    @Test
    void theDiskAlarmRefusesPublishesButLetsConsumersGoOn() throws Exception {
        declare(Map.of());
        publish("a");
        broker.restart();
        broker.settings().minFreeDisk(Long.MAX_VALUE / 2);

        assertThat(broker.api().post(PUBLISH + "orders", "b").reason(503)).contains("low on disk");
        assertThat(settle("nack", awaitPull("")).path("settled").asInt()).isEqualTo(1);
        assertThat(settle("ack", awaitPull("")).path("settled").asInt()).isEqualTo(1);
        assertThat(count("messages")).isZero();
    }

    @Test
    void aPullLeasesUpToItsMaximumAndAnAckRemovesThem() throws Exception {
        declare(Map.of());
        publish("a", "b", "c");

        JsonNode first = awaitPull("&max=2");
        assertThat(first.findValuesAsText("body")).containsExactly("a", "b");
        assertThat(first.toString()).doesNotContain("x-receipt");
        assertThat(awaitPull("&max=2").findValuesAsText("body")).containsExactly("c");
        assertThat(pull("")).isEmpty();

        assertThat(settle("ack", first)).hasToString("{\"settled\":2,\"stale\":[]}");
        assertThat(settle("ack", first).path("stale")).hasSize(2);
        assertThat(count("messages")).isEqualTo(1);
        assertThat(count("messages_unacknowledged")).isEqualTo(1);
    }

    @Test
    void aWaitingPullIsAnsweredByTheNextPublish() throws Exception {
        declare(Map.of());
        CompletableFuture<TestApiClient.Response> waiting = beginWaiting();
        publish("a");

        assertThat(waiting.join().json().findValuesAsText("body")).containsExactly("a");
        assertThat(count("consumers")).isZero();
    }

    @Test
    void aWaitingPullFailsWhenItsQueueIsDeleted() throws Exception {
        Channel channel = declare(Map.of());
        CompletableFuture<TestApiClient.Response> waiting = beginWaiting();
        channel.queueDelete("orders");

        assertThat(waiting.join().reason(404)).isEqualTo("no queue 'orders' in vhost '/'");
    }

    @Test
    void aClientThatGoesAwayWhileWaitingTakesNothing() throws Exception {
        declare(Map.of());
        try (Socket socket = rawRequest(ORDERS + "pull?wait=60000", "")) {
            await().until(() -> socket.isConnected() && count("consumers") == 1);
        }
        await().until(() -> count("consumers") == 0);
        publish("a");

        assertThat(awaitPull("").get(0).path("redelivered").asBoolean()).isFalse();
    }

    @Test
    void aLeaseOutlastsTheConnectionThatAskedForIt() throws Exception {
        declare(Map.of());
        publish("a");
        try (Socket socket = rawRequest(ORDERS + "pull?wait=20000", "Connection: close\r\n")) {
            assertThat(socket.getInputStream().readAllBytes()).asString(UTF_8).contains("\"body\":\"a\"");
        }

        assertThat(pull("")).isEmpty();
        assertThat(count("messages_unacknowledged")).isEqualTo(1);
    }

    @Test
    void anOrderKeyInUtf8IsTheSameAsOverAmqp() throws Exception {
        Channel channel = declare(Map.of());
        try (Socket socket = rawRequest(PUBLISH + "orders", "x-order-key: büro\r\nConnection: close\r\n")) {
            assertThat(socket.getInputStream().readAllBytes()).asString(UTF_8).startsWith("HTTP/1.1 200");
        }

        assertThat(channel.basicGet("orders", true).getProps().getHeaders().get("x-order-key"))
                .hasToString("büro");
    }

    @Test
    void anExpiredLeaseIsAFailureAndItsReceiptIsStale() throws Exception {
        declare(Map.of("x-delivery-limit", 1));
        publish("a");
        JsonNode first = awaitPull("&lease=1");

        JsonNode second = awaitPull("&lease=1");
        assertThat(second.at("/0/properties/headers/x-delivery-count").asInt()).isEqualTo(1);
        assertThat(settle("ack", first).path("settled").asInt()).isZero();
        assertThat(awaitDeadLetter().getProps().getHeaders().get("x-error")).hasToString("the lease of 1 ms expired");
    }

    @ParameterizedTest
    @CsvSource({"returned, messages_retrying", "failed, messages_ready"})
    void anExpiredLeaseWaitsWhereATimeoutWould(String retryType, String state) throws Exception {
        declare(Map.of("x-delayed-retry-min", 3_600_000, "x-delayed-retry-type", retryType));
        publish("a");
        awaitPull("&lease=1");

        await().until(() -> count(state) == 1);
    }

    @Test
    void aNackKeepsItsErrorAndTakesADelay() throws Exception {
        declare(Map.of("x-delivery-limit", 1));
        publish("a", "b");
        broker.api()
                .post(ORDERS + "nack", Map.of("receipts", receipts(awaitPull("")), "delay_ms", 3_600_000))
                .ok();
        assertThat(count("messages_retrying")).isEqualTo(1);

        for (int attempt = 0; attempt < 2; attempt++) {
            broker.api()
                    .post(ORDERS + "nack", Map.of("receipts", receipts(awaitPull("")), "error", "no stock"))
                    .ok();
        }
        GetResponse dead = awaitDeadLetter();
        assertThat(dead.getBody()).asString(UTF_8).isEqualTo("b");
        assertThat(dead.getProps().getHeaders().get("x-error")).hasToString("no stock");
    }

    @Test
    void aKeysNextMessageWaitsForTheAck() throws Exception {
        declare(Map.of());
        TestApiClient keyed = broker.api().with("x-order-key", "k");
        keyed.post(PUBLISH + "orders", "a").ok();
        keyed.post(PUBLISH + "orders", "b").ok();

        JsonNode first = awaitPull("&max=10");
        assertThat(first.findValuesAsText("body")).containsExactly("a");
        assertThat(pull("")).isEmpty();
        settle("ack", first);
        assertThat(awaitPull("").findValuesAsText("body")).containsExactly("b");
    }

    @Test
    void largeBodiesArriveWholeAndBoundAPull() throws Exception {
        declare(Map.of());
        byte[] body = new byte[3 << 20];
        new Random(1).nextBytes(body);
        for (int i = 0; i < 3; i++) {
            broker.api().post(PUBLISH + "orders", body).ok();
        }

        JsonNode messages = awaitPull("&max=3");
        assertThat(messages.size()).isBetween(1, 2);
        assertThat(messages.get(0).path("body_encoding").asText()).isEqualTo("base64");
        assertThat(Base64.getDecoder().decode(messages.get(0).path("body").asText()))
                .isEqualTo(body);
    }

    @Test
    void aRestartEndsLeasesAndCountsNoFailure() throws Exception {
        declare(Map.of("x-delivery-limit", 0));
        publish("a");
        JsonNode before = awaitPull("");
        broker.restart();

        assertThat(awaitPull("").findValuesAsText("body")).containsExactly("a");
        assertThat(settle("ack", before).path("stale")).hasSize(1);
    }

    @Test
    void aUserNeedsPermissionsButNoTagAndSettlesOnlyTheirOwn() throws Exception {
        declare(Map.of());
        publish("a", "b");
        TestApiClient ann = broker.user("ann", "");
        broker.permit("ann", "/", "", "", "^orders$");
        Map<String, Object> guests = Map.of("receipts", receipts(awaitPull("")));

        assertThat(ann.post(PUBLISH + "orders", "x").reason(401)).startsWith("write access to exchange 'amq.default'");
        assertThat(ann.post("/api/gateway/%2F/queues/other/pull", "").reason(401))
                .startsWith("read access to queue 'other'");
        assertThat(ann.post(ORDERS + "ack", guests).json().path("settled").asInt())
                .isZero();
        Map<String, Object> own = Map.of(
                "receipts", receipts(ann.post(ORDERS + "pull?wait=20000", "").json()));
        assertThat(ann.post(ORDERS + "nack", own).json().path("settled").asInt())
                .isEqualTo(1);
    }

    @Test
    void pullsAreBoundedAndSettledOnesDoNotCount() throws Exception {
        broker.settings().maxConnections(1);
        declare(Map.of());
        publish("a", "b");
        JsonNode held = awaitPull("");

        assertThat(broker.api().post(ORDERS + "pull", "").reason(503)).contains("max-connections");
        settle("ack", held);
        assertThat(awaitPull("").findValuesAsText("body")).containsExactly("b");
    }

    @Test
    void aPullAckOrNackThatFailsSaysWhy() throws Exception {
        Channel channel = declare(Map.of());
        channel.queueDeclare("fleeting", false, false, true, Map.of());
        channel.queueDeclare("private", false, true, false, Map.of());
        TestApiClient api = broker.api();

        assertThat(api.post("/api/gateway/%2F/queues/fleeting/pull", "").reason(400))
                .contains("auto-delete");
        assertThat(api.post("/api/gateway/%2F/queues/private/pull", "").reason(400))
                .contains("exclusive");
        assertThat(api.post("/api/gateway/%2F/queues/none/pull", "").reason(404))
                .contains("no queue 'none'");
        assertThat(api.post(ORDERS + "pull?max=101", "").reason(400)).contains("max", "1 to 100");
        assertThat(api.post(ORDERS + "pull?wait=5s", "").reason(400)).contains("wait");
        assertThat(api.post(ORDERS + "ack", "{}").reason(400)).contains("receipts");
        assertThat(api.post(ORDERS + "nack", "{\"receipts\":[],\"delay_ms\":-1}")
                        .reason(400))
                .contains("delay_ms");
    }

    private Channel declare(Map<String, Object> arguments) throws Exception {
        Channel channel = broker.channel();
        channel.queueDeclare("orders", true, false, false, arguments);
        return channel;
    }

    private void publish(String... bodies) {
        for (String body : bodies) {
            broker.api().post(PUBLISH + "orders", body).ok();
        }
    }

    private JsonNode pull(String query) {
        return broker.api().post(ORDERS + "pull?" + query, "").json().required("messages");
    }

    private JsonNode awaitPull(String query) {
        JsonNode messages = pull("wait=20000" + query);
        assertThat(messages).isNotEmpty();
        return messages;
    }

    private CompletableFuture<TestApiClient.Response> beginWaiting() {
        CompletableFuture<TestApiClient.Response> waiting =
                broker.api().sendAsync("POST", ORDERS + "pull?wait=60000&max=10", "");
        await().until(() -> count("consumers") == 1);
        return waiting;
    }

    private static List<String> receipts(JsonNode messages) {
        return messages.findValuesAsText("receipt");
    }

    private JsonNode settle(String action, JsonNode messages) {
        return broker.api()
                .post(ORDERS + action, Map.of("receipts", receipts(messages)))
                .json();
    }

    private long count(String field) {
        return broker.api().get("/api/queues/%2F/orders").json().required(field).asLong();
    }

    private GetResponse awaitDeadLetter() throws Exception {
        await().until(() -> broker.api().get("/api/queues/%2F/orders.dead").status() == 200);
        return broker.channel().basicGet("orders.dead", true);
    }

    private Socket rawRequest(String target, String headers) throws IOException {
        URI http = broker.running().httpUri();
        Socket socket = new Socket(http.getHost(), http.getPort());
        socket.getOutputStream()
                .write("POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Length: 0\r\n%s\r\n"
                        .formatted(target, broker.api().headers().get("Authorization"), headers)
                        .getBytes(UTF_8));
        return socket;
    }
}
