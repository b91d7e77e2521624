package dev.waypost.http.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.route.Reply;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What RabbitMQ's client does not reach: statuses, Waypost's own fields, and bad input. */
class ManagementApiTest {
    private static final String ORDERS = "/api/queues/%2F/orders";
    private static final String PUBLISH = "/api/exchanges/%2F/amq.default/publish";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @Test
    void statusesAreRabbitMqsAndErrorsNameTheField() {
        String table = """
                PUT    | vhosts/v                        |                                | 201 |
                PUT    | vhosts/v                        |                                | 204 |
                PUT    | vhosts/v                        | {"default_queue_type":"stream"} | 400 | 'default_queue_type' cannot be stream
                GET    | queues/nowhere                  |                                | 404 | no vhost 'nowhere'
                PUT    | queues/v/q                      | {"durable":"true","node":"n"}  | 201 |
                PUT    | queues/v/q                      | {"durable":true}               | 204 |
                PUT    | queues/v/q                      | {}                             | 400 | inequivalent arg 'durable'
                PUT    | queues/v/r                      | {"durable":1}                  | 400 | 'durable' must be true or false
                PUT    | queues/v/r                      | {"arguments":"x"}              | 400 | 'arguments' must be an object
                PUT    | queues/v/r                      | {"arguments":{"x-expires":0}}  | 400 | x-expires
                PUT    | queues/v/amq.r                  |                                | 401 | reserved
                DELETE | queues/v/r                      |                                | 404 | no queue 'r'
                DELETE | queues/v/q?if_empty=true        |                                | 400 | 'if_empty' is not known
                DELETE | queues/v/q?if-empty             |                                | 400 | 'if-empty' must be true or false
                POST   | exchanges/v//publish            | {"payload":"","routing_key":"q"} | 200 | "routed":true
                DELETE | queues/v/q?if-empty=true        |                                | 400 | not empty
                PUT    | exchanges/v/x                   | {"type":"tropic"}              | 400 | unknown exchange type
                PUT    | exchanges/v/x                   | {"type":"topic"}               | 201 |
                DELETE | exchanges/v/amq.default         |                                | 401 | default exchange
                POST   | bindings/v/e/x/q/r              |                                | 404 | no queue 'r'
                POST   | bindings/v/e/x/q/q              |                                | 201 |
                DELETE | exchanges/v/x?if-unused=true    |                                | 400 | in use
                DELETE | bindings/v/e/x/q/q/other        |                                | 404 | no binding
                DELETE | bindings/v/e/x/q/q/~            |                                | 204 |
                POST   | exchanges/v/x/publish           | {"payload":""}                 | 400 | 'routing_key' is required
                POST   | exchanges/v/y/publish           | {"payload":"","routing_key":""} | 404 | no exchange 'y'
                POST   | exchanges/v/x/publish           | {"payload":"*","payload_encoding":"base64"} | 400 | 'payload' must be Base64
                POST   | exchanges/v/x/publish           | {"payload":"","routing_key":"","properties":{"priority":256}} | 400 | 'properties.priority'
                POST   | exchanges/v/x/publish           | {"payload":"","routing_key":"","properties":{"user_id":"z"}} | 400 | user_id
                POST   | queues/v/q/get                  | {"count":1,"ackmode":"peek"}   | 400 | 'ackmode' must be one of
                PUT    | users/u                         | {"password":""}                | 400 | 'tags' is required
                PUT    | users/u                         | {"password":"","password_hash":""} | 400 | 'password_hash' cannot
                PUT    | users/u                         | {"tags":[]}                    | 201 |
                PUT    | users/guest                     | {"tags":[]}                    | 400 | last administrator
                POST   | users/bulk-delete               | {"users":["u","guest"]}        | 400 | last administrator
                PUT    | permissions/v/u                 | {"configure":"","write":""}    | 400 | 'read' is required
                PUT    | permissions/v/u                 | {"configure":"(","write":"","read":""} | 400 | 'configure' is not a regular
                PUT    | permissions/v/u                 | {"configure":"","write":"","read":""} | 201 |
                PUT    | permissions/w/u                 | {"configure":"","write":"","read":""} | 400 | vhost_or_user_not_found
                GET    | health/checks/certificate-expiration/1/eons |                    | 400 | 'unit' must be one of
                PUT    | policies/v/p                    | {"pattern":"","definition":{"max-lenght":1}} | 400 | 'definition.max-lenght' is not
                PUT    | policies/v/p                    | {"pattern":"","definition":{"x-expires":1}} | 400 | leave out the x-
                PUT    | policies/v/p                    | {"pattern":"","definition":{"expires":"soon"}} | 400 | expires
                PUT    | policies/v/p                    | {"pattern":"","definition":{"ha-mode":"all"}} | 201 |
                DELETE | connections/none                |                                | 404 | no connection
                DELETE | vhosts/v                        |                                | 204 |
                DELETE | vhosts/v                        |                                | 404 | no vhost
                """;
        for (String row : table.lines().toList()) {
            String[] cells = row.split("\\s*\\|\\s*", -1);
            TestApiClient.Response response = broker.api().send(cells[0], "/api/" + cells[1], cells[2]);
            assertThat(response.status()).as("%s: %s", row, response.text()).isEqualTo(Integer.parseInt(cells[3]));
            assertThat(response.text()).as(row).contains(cells[4]);
        }
    }

    @Test
    void aQueueCountsItsMessagesInEveryState() throws Exception {
        Channel channel = broker.channel();
        channel.queueDeclare(
                "orders", true, false, false, Map.of("x-delayed-retry-min", 3_600_000, "x-delivery-limit", 1));
        channel.queueDeclare("fragile", true, false, false, Map.of("x-delivery-limit", 0));
        for (Map<String, Object> headers : List.<Map<String, Object>>of(
                Map.of("x-order-key", "k"),
                Map.of("x-order-key", "k"),
                Map.of(),
                Map.of(),
                Map.of(),
                Map.of("x-deliver-in", 3_600_000))) {
            channel.basicPublish(
                    "",
                    "orders",
                    new AMQP.BasicProperties.Builder().headers(headers).build(),
                    new byte[0]);
        }
        channel.basicPublish("", "fragile", null, new byte[0]);
        channel.basicPublish("", "nowhere", null, new byte[0]);
        channel.basicNack(channel.basicGet("orders", false).getEnvelope().getDeliveryTag(), false, true);
        channel.basicNack(channel.basicGet("fragile", false).getEnvelope().getDeliveryTag(), false, true);
        channel.basicGet("orders", false);
        String counts =
                "messages,messages_ready,messages_unacknowledged,messages_delayed,messages_retrying,messages_blocked,blocked_keys";

        assertThat(broker.api().get(ORDERS + "?columns=" + counts).json())
                .map(JsonNode::asInt)
                .containsExactly(5, 2, 1, 1, 1, 1, 1);
        assertThat(broker.api().get(ORDERS).json().get("oldest_message_age_ms").asLong(-1))
                .isBetween(0L, 60_000L);
        await().untilAsserted(() -> assertThat(broker.api()
                        .get("/api/queues/%2F/fragile?columns=dead_queue,oldest_message_age_ms")
                        .json())
                .hasToString(
                        "{\"dead_queue\":{\"name\":\"fragile.dead\",\"messages\":1},\"oldest_message_age_ms\":null}"));
        assertThat(broker.api()
                        .get(
                                "/api/overview?columns=queue_totals.messages,queue_totals.messages_dead,message_stats.drop_unroutable")
                        .json())
                .hasToString(
                        "{\"queue_totals\":{\"messages\":6,\"messages_dead\":1},\"message_stats\":{\"drop_unroutable\":1}}");
        assertThat(broker.api()
                        .get("/api/exchanges/%2F/amq.default")
                        .json()
                        .at("/message_stats/unroutable")
                        .asInt())
                .isEqualTo(1);
    }

    @Test
    void aPolicyChangesALiveQueue() {
        TestApiClient api = broker.api();
        api.put(ORDERS, "").ok();
        publish("a");

        api.put(
                        "/api/policies/%2F/full",
                        "{\"pattern\":\"^ord\",\"definition\":{\"max-length\":1,\"overflow\":\"reject-publish\"}}")
                .ok();
        assertThat(api.post(PUBLISH, Map.of("routing_key", "orders", "payload", "b"))
                        .reason(400))
                .contains("full queue");
        assertThat(api.get(ORDERS)
                        .json()
                        .at("/effective_policy_definition/max-length")
                        .asInt())
                .isEqualTo(1);

        api.delete("/api/policies/%2F/full").ok();
        publish("c");
        assertThat(get(9, "ack_requeue_false").findValuesAsText("payload")).containsExactly("a", "c");
    }

    @Test
    void puttingBackIsNoFailureAndTheOtherModesSettle() {
        broker.api().put("/api/queues/%2F/rejected", "").ok();
        broker.api()
                .put(
                        ORDERS,
                        Map.of(
                                "arguments",
                                Map.of(
                                        "x-delivery-limit",
                                        0,
                                        "x-dead-letter-exchange",
                                        "",
                                        "x-dead-letter-routing-key",
                                        "rejected")))
                .ok();
        Stream.of("a", "b", "c").forEach(this::publish);

        assertThat(get(2, "reject_requeue_true").findValuesAsText("payload")).containsExactly("a", "b");
        assertThat(get(1, "ack_requeue_false").findValuesAsText("payload")).containsExactly("a");
        assertThat(get(1, "reject_requeue_false").findValuesAsText("payload")).containsExactly("b");

        await().untilAsserted(
                        () -> assertThat(broker.api().get("/api/queues").json().findValuesAsText("messages"))
                                .containsExactly("1", "1"));
    }

    @Test
    void aLargeBinaryBodyComesBackWholeOrTruncated() {
        byte[] body = new byte[1_000_000];
        new Random(1).nextBytes(body);
        String encoded = Base64.getEncoder().encodeToString(body);
        broker.api().put(ORDERS, "").ok();
        broker.api()
                .post(PUBLISH, Map.of("routing_key", "orders", "payload", encoded, "payload_encoding", "base64"))
                .ok();

        assertThat(get(1, "ack_requeue_true").at("/0/payload").asText()).isEqualTo(encoded);
        JsonNode cut = broker.api()
                .post(
                        ORDERS + "/get",
                        Map.of("count", 1, "ackmode", "ack_requeue_true", "encoding", "base64", "truncate", 3))
                .json();
        assertThat(cut.at("/0/payload").asText()).isEqualTo(encoded.substring(0, 4));
        assertThat(cut.at("/0/payload_bytes").asInt()).isEqualTo(body.length);
    }

    @Test
    void headersThatAnAmqpClientCouldNotSendAreRefused() {
        broker.settings().maxHeaderNesting(2);
        Function<Object, String> refusal = value -> broker.api()
                .post(
                        PUBLISH,
                        Map.of("routing_key", "", "payload", "", "properties", Map.of("headers", Map.of("h", value))))
                .reason(400);

        assertThat(refusal.apply(List.of(List.of(1)))).contains("max-header-nesting");
        assertThat(refusal.apply("x".repeat(130_000))).startsWith("'properties.headers' must have at most");
    }

    @Test
    void anyBindingIsFoundAndDeletedWhereItsLocationSays() {
        TestApiClient api = broker.api();
        String queue = Reply.percentEncode("../a b+é?#");
        String base = "/api/bindings/%2F/e/amq.direct/q/";
        api.put("/api/queues/%2F/" + queue, "").ok();
        List<String> locations = new ArrayList<>();
        for (String key : List.of("", "~", "a b", "a+b", "a.b~/ é_%*#", "é".repeat(127))) {
            for (Map<String, Object> arguments : List.<Map<String, Object>>of(Map.of(), Map.of("a", 1))) {
                String location = api.post(base + queue, Map.of("routing_key", key, "arguments", arguments))
                        .ok()
                        .header("Location");
                assertThat(api.get(base + location).json().get("routing_key").asText())
                        .isEqualTo(key);
                locations.add(location);
            }
        }
        assertThat(locations).doesNotHaveDuplicates().contains(queue + "/a.b%257E%252F%2B%25C3%25A9_%2525%252A%2523");

        locations.forEach(location -> api.delete(base + location).ok());
        assertThat(api.get(base + queue).json()).isEmpty();
    }

    @Test
    void tenThousandQueuesAreListedWholeOrByThePage() {
        TestApiClient api = broker.api();
        List<String> names =
                IntStream.range(0, 10_000).mapToObj("q%05d"::formatted).toList();
        api.post(
                        "/api/definitions/%2F",
                        Map.of(
                                "queues",
                                names.stream().map(name -> Map.of("name", name)).toList()))
                .ok();
        api.post(PUBLISH, Map.of("routing_key", "q07000", "payload", "")).ok();

        assertThat(api.get("/api/queues").json())
                .map(queue -> queue.get("name").asText())
                .isEqualTo(names);
        JsonNode page = api.get("/api/queues?page=1&page_size=2&sort=message_stats.publish&sort_reverse=true")
                .json();
        assertThat(page.findValuesAsText("name")).containsExactly("q07000", "q00000");
        assertThat(page.get("page_count").asInt()).isEqualTo(5000);
    }

    private void publish(String payload) {
        broker.api()
                .post(PUBLISH, Map.of("routing_key", "orders", "payload", payload))
                .ok();
    }

    private JsonNode get(int count, String mode) {
        return broker.api()
                .post(ORDERS + "/get", Map.of("count", count, "ackmode", mode))
                .json();
    }
}
