package dev.waypost.http.access;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.route.Reply;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A virtual host "v" with one of each resource that a route can address, all made by user "owner". */
final class AccessFixture {
    /** The body of every message. */
    static final String SECRET = "for readers only";

    private static final String DEFINITIONS = """
            {"vhosts": [{"name": "v"}, {"name": "spare"}],
             "users": [{"name": "spare", "tags": ""}],
             "permissions": [{"user": "spare", "vhost": "v", "configure": "", "write": "", "read": ""}],
             "policies": [{"vhost": "v", "name": "p", "pattern": "^none$", "definition": {"max-length": 1}}],
             "exchanges": [{"vhost": "v", "name": "x"}],
             "queues": [{"vhost": "v", "name": "q"}, {"vhost": "v", "name": "idle"},
                        {"vhost": "v", "name": "fragile", "arguments": {"x-delivery-limit": 0}}],
             "bindings": [
               {"vhost": "v", "source": "x", "destination": "q", "destination_type": "queue", "routing_key": "k"},
               {"vhost": "v", "source": "x", "destination": "amq.topic", "destination_type": "exchange", "routing_key": "k"}]}
            """;
    /** Its queue never has a message, so nothing is ever sent. */
    private static final String WEBHOOK = """
            {"queue":"idle","url":"http://127.0.0.1:%d/","secret":"whsec_%s"}""";

    private final HttpTestBroker broker;
    private final Map<String, String> placeholders = new HashMap<>();
    private final TestApiClient owner;

    AccessFixture(HttpTestBroker broker, int webhookPort) {
        this.broker = broker;
        placeholders.put("$WEBHOOK", WEBHOOK.formatted(webhookPort, "A".repeat(32)));
        placeholders.put("$PASSWORD", HttpTestBroker.PASSWORD);
        placeholders.put("$PORT", String.valueOf(broker.running().amqpAddress().getPort()));
        owner = broker.user("owner", "administrator");
    }

    /** Creates again whatever a request has deleted or consumed. */
    void restore() throws Exception {
        owner.post("/api/definitions", DEFINITIONS).ok();
        owner.put("/api/webhooks/v/w", fill("$WEBHOOK")).ok();
        JsonNode counts = owner.get("/api/vhosts/v").json();
        if (counts.get("messages_delayed").asInt() == 0) {
            publish("q", Map.of("x-deliver-in", 3_600_000));
        }
        if (counts.get("messages_dead").asInt() == 0) {
            publish("fragile", Map.of());
            String receipt = owner.post("/api/gateway/v/queues/fragile/pull?wait=30000", "")
                    .json()
                    .at("/messages/0/receipt")
                    .asText();
            owner.post("/api/gateway/v/queues/fragile/nack", Map.of("receipts", List.of(receipt)))
                    .ok();
            await().pollDelay(Duration.ZERO)
                    .until(() -> owner.get("/api/vhosts/v")
                                    .json()
                                    .get("messages_dead")
                                    .asInt()
                            > 0);
        }
        if (owner.get("/api/queues/v/q").json().get("messages").asInt() == 0) {
            publish("q", Map.of());
            placeholders.put(
                    "$REF",
                    owner.get("/api/queues/v/q/oldest")
                            .json()
                            .at("/items/0/ref")
                            .asText());
        }
        if (owner.get("/api/connections/username/owner").json().findValues("peer_port").stream()
                .allMatch(port -> port.asInt() == 0)) {
            connect();
        }
    }

    String fill(String text) {
        if (text.contains("$JOB")) {
            placeholders.put(
                    "$JOB",
                    owner.post("/api/queues/v/fragile/redrive", "{\"dry_run\":true}")
                            .json()
                            .get("id")
                            .asText());
        }
        return placeholders.entrySet().stream()
                .reduce(text, (filled, each) -> filled.replace(each.getKey(), each.getValue()), (one, other) -> one);
    }

    /** All that a refused request might have changed. */
    List<Object> state() {
        return List.of(
                owner.get("/api/definitions").ok().text(),
                owner.get("/api/queues?columns=name,messages,messages_delayed").json(),
                owner.get("/api/webhooks").json().findValuesAsText("name"),
                owner.get("/api/connections")
                        .json()
                        .findValuesAsText("user_provided_name")
                        .contains("owned"));
    }

    private void publish(String queue, Map<String, Object> headers) {
        owner.post(
                        "/api/exchanges/v/amq.default/publish",
                        Map.of("routing_key", queue, "payload", SECRET, "properties", Map.of("headers", headers)))
                .ok();
    }

    private void connect() throws Exception {
        Connection connection = broker.connect(factory -> {
            factory.setUsername("owner");
            factory.setPassword(HttpTestBroker.PASSWORD);
            factory.setVirtualHost("v");
            factory.getClientProperties().put("connection_name", "owned");
        });
        connection.createChannel();
        placeholders.put(
                "$CONNECTION",
                Reply.percentEncode(owner.get("/api/connections?name=127")
                        .json()
                        .at("/0/name")
                        .asText()));
    }
}
