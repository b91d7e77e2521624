package dev.waypost.http.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class DefinitionRoutesTest {
    private static final String PATH = "/api/definitions";

    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @RegisterExtension
    final HttpTestBroker other = new HttpTestBroker();

    static String export() throws IOException {
        try (InputStream file = DefinitionRoutesTest.class.getResourceAsStream("export.json")) {
            return new String(file.readAllBytes(), UTF_8);
        }
    }

    @Test
    void anExportOfRabbitMqWorksWithItsPasswordsPermissionsAndPolicies() throws Exception {
        broker.api().post(PATH, export()).ok();

        Channel billing = broker.connect(factory -> {
                    factory.setUsername("billing");
                    factory.setPassword("billing-pässword");
                    factory.setVirtualHost("shop");
                })
                .createChannel();
        billing.confirmSelect();
        billing.basicPublish("events", "order.made", null, "first".getBytes(UTF_8));
        billing.basicPublish("events", "order.made", null, "second".getBytes(UTF_8));
        billing.waitForConfirmsOrDie();

        TestApiClient root = broker.anonymous().as("root", "root-pässword");
        await().until(() ->
                root.get("/api/queues/shop/rejected").json().get("messages").asInt() == 1);
        assertThat(billing.basicGet("orders", true).getBody()).asString().isEqualTo("second");
        assertThatThrownBy(() -> billing.basicGet("rejected", true)).cause().hasMessageContaining("ACCESS_REFUSED");
        assertThat(broker.anonymous()
                        .as("legacy", "legacy-pässword")
                        .get("/api/nodes")
                        .status())
                .isEqualTo(200);
        assertThat(broker.anonymous().as("certified", "").get("/api/whoami").status())
                .isEqualTo(401);
    }

    @Test
    void aClientThatReliesOnTheHostsDefaultQueueTypeCanDeclareItsQueuesAgain() throws Exception {
        broker.api().post(PATH, export()).ok();
        broker.api().put("/api/vhosts/shop", "{\"description\":\"Ours\"}").ok();

        broker.connect(factory -> factory.setVirtualHost("shop"))
                .createChannel()
                .queueDeclare("orders", true, false, false, null);

        assertThat(broker.api()
                        .get("/api/vhosts/shop?columns=description,tags,default_queue_type")
                        .json())
                .hasToString("{\"description\":\"Ours\",\"tags\":[\"eu\"],\"default_queue_type\":\"quorum\"}");
    }

    @Test
    void whatIsNotSupportedIsListed() throws Exception {
        JsonNode report = broker.api().post(PATH, export()).json();

        assertThat(report.get("imported")).hasToString("""
                {"users":4,"vhosts":2,"permissions":2,"policies":1,"exchanges":2,"queues":2,"bindings":3,"webhooks":0}""");
        assertThat(report.get("unsupported"))
                .map(JsonNode::asText)
                .containsExactly(
                        "Vhost 'shop' is not protected from deletion.",
                        "The limits of user 'billing' are left out.",
                        "The exchange 'nearby' in vhost 'shop' is left out: the type x-local-random is not supported.",
                        "The queue 'log' in vhost 'shop' is left out: the type stream is not supported.",
                        "The queue 'amq.gen-0' in vhost '/' is left out: its name is reserved.",
                        "The binding from 'events' to 'log' in vhost 'shop' is left out, as one of them is.",
                        "The binding from 'amq.rabbitmq.event' to 'orders' in vhost 'shop' is left out, as one of them is.",
                        "The shovel parameter 'mover' in vhost 'shop' is left out.",
                        "The global parameter 'cluster_name' is left out.",
                        "The argument 'x-queue-leader-locator' has no effect (queue 'orders' in vhost 'shop' and 1 more).");
        assertThat(broker.api().post(PATH, export()).json())
                .as("a second import")
                .isEqualTo(report);
    }

    @Test
    void anExportRebuildsTheBrokerElsewhere() throws Exception {
        broker.api().post(PATH, export()).ok();
        broker.api()
                .put("/api/users/ann", Map.of("password", "her own", "tags", "management"))
                .ok();
        Channel channel = broker.channel();
        channel.queueBind(channel.queueDeclare().getQueue(), "amq.fanout", "");
        String exported = broker.api().get(PATH).ok().text();

        assertThat(other.api().post(PATH, exported).json().get("unsupported").toString())
                .doesNotContain("left out");
        other.restart();

        assertThat(other.api().get(PATH).ok().text()).isEqualTo(exported).doesNotContain("amq.gen");
        assertThat(other.anonymous().as("ann", "her own").get("/api/whoami").status())
                .isEqualTo(200);
    }

    @Test
    void oneVirtualHostCanBeCopiedToAnother() throws Exception {
        TestApiClient api = broker.api();
        api.post(PATH, export()).ok();
        api.put("/api/vhosts/copy", "").ok();
        TestApiClient.Response shop =
                api.get(PATH + "/shop?download=a%22%0Ab.json").ok();

        api.post(PATH + "/copy", shop.text()).ok();

        assertThat(api.get(PATH + "/copy").text())
                .isEqualTo(shop.text().replace("\"shop\"", "\"copy\""))
                .contains("\"orders\"")
                .doesNotContain("password");
        assertThat(shop.header("Content-Disposition")).isEqualTo("attachment; filename*=UTF-8''a%22%0Ab.json");
        assertThat(api.post(PATH + "/copy", export()).reason(400))
                .isEqualTo("'queues[3].vhost' is a second virtual host, so the file cannot be imported into one");
    }

    @Test
    void oneVirtualHostsFileMakesThatHostUnlessItNamesNone() throws Exception {
        broker.api().post(PATH, export()).ok();
        String shop = broker.api().get(PATH + "/shop").ok().text();

        assertThat(other.api()
                        .post(PATH, shop.replace("original_vhost_name", "explanation"))
                        .reason(400))
                .isEqualTo("'policies[0].vhost' is required, unless the file is imported into one vhost");
        other.api().post(PATH, shop).ok();

        assertThat(other.api().get(PATH + "/shop").text()).isEqualTo(shop);
    }

    @Test
    void aUserWithTopicPermissionsGetsNoPermissionInThatHostAndLosesAnEarlierOne() throws Exception {
        broker.api().post(PATH, export()).ok();
        broker.api().get("/api/permissions/shop/billing").ok();

        JsonNode report = broker.api()
                .post(PATH, export().replace("\"write\": \"^.*\"", "\"write\": \"^order\""))
                .json();

        assertThat(report.get("unsupported").toString()).contains("User 'billing' gets no permission in vhost 'shop'");
        assertThat(broker.api().get("/api/permissions/shop/billing").status()).isEqualTo(404);
        broker.api().get("/api/permissions/shop/root").ok();
    }

    @Test
    void argumentsOfEveryTypeSurviveExportAndImport() throws Exception {
        Map<String, Object> retry =
                Map.of("x-delayed-retry-min", 1000, "x-delayed-retry-multiplier", new BigDecimal("1.5"));
        Map<String, Object> wanted = Map.of(
                "whole",
                2.0,
                "price",
                new BigDecimal("1.50"),
                "small",
                (short) 3,
                "ratio",
                0.1f,
                "id",
                new byte[] {-1, 0},
                "at",
                Date.from(Instant.ofEpochSecond(17)),
                "nested",
                Map.of("z", List.of(1, 2.0), "a", (byte) 1));
        broker.channel().queueDeclare("orders", true, false, false, retry);
        broker.channel().queueBind("orders", "amq.headers", "", wanted);

        // Many tools write a whole double back as an integer.
        other.api()
                .post(PATH, broker.api().get(PATH).text().replace("2.0", "2"))
                .ok();

        Channel channel = other.channel();
        channel.confirmSelect();
        channel.queueDeclare("orders", true, false, false, retry);
        channel.basicPublish(
                "amq.headers",
                "",
                new AMQP.BasicProperties.Builder().headers(wanted).build(),
                null);
        channel.waitForConfirmsOrDie();
        assertThat(channel.messageCount("orders")).isOne();
        channel.queueUnbind("orders", "amq.headers", "", wanted);
        assertThat(other.api().get(PATH).json().get("bindings")).isEmpty();
    }

    @Test
    void aDeclarationIsTheSameAsOneFromAFileWithoutTypes() throws Exception {
        broker.api().post(PATH + "/%2F", """
                {"queues": [{"name": "a", "arguments": {"x-delayed-retry-min": 1000, "x-delayed-retry-multiplier": 2}},
                            {"name": "b", "arguments": {"x-delayed-retry-min": 1000, "x-delayed-retry-multiplier": 1.5}}]}""").ok();

        for (var queue : Map.of("a", 2.0, "b", new BigDecimal("1.5")).entrySet()) {
            Map<String, Object> arguments =
                    Map.of("x-delayed-retry-min", 1000, "x-delayed-retry-multiplier", queue.getValue());
            assertThat(broker.channel()
                            .queueDeclare(queue.getKey(), true, false, false, arguments)
                            .getQueue())
                    .isEqualTo(queue.getKey());
        }
    }

    @Test
    void webhooksTravelWithTheirSecretsOnRequestAndAreReportedWithout() throws Exception {
        String secret = "whsec_" + "A".repeat(32);
        broker.settings().webhookDestination("http://127.0.0.1:1/");
        broker.channel().queueDeclare("orders", true, false, false, null);
        broker.api()
                .put(
                        "/api/webhooks/%2F/shop",
                        Map.of("queue", "orders", "url", "http://127.0.0.1:1/in", "secret", secret))
                .ok();
        String plain = broker.api().get(PATH).text();
        String withSecrets = broker.api().get(PATH + "?secrets=true").text();

        assertThat(plain).doesNotContain(secret);
        assertThat(other.api().post(PATH, plain).text())
                .contains("webhook 'shop' in vhost '/' is left out: the file has no secret");
        assertThat(other.api().post(PATH, withSecrets).text())
                .contains("stays stopped until a webhook-destination allows");
        assertThat(other.api().post(PATH, plain).json().at("/imported/webhooks").asInt())
                .isOne();
        assertThat(other.api().get(PATH + "?secrets=true").json().get("webhooks"))
                .singleElement()
                .asString()
                .contains(secret);
        await().untilAsserted(() ->
                assertThat(other.api().get("/api/webhooks/%2F/shop").text()).contains("no webhook-destination allows"));
    }

    @Test
    void aQueueThatExistsKeepsItsSettingsAndTyposAreListed() throws Exception {
        broker.channel().queueDeclare("same", true, false, false, Map.of("x-max-length", 5));
        broker.channel().queueDeclare("differs", true, false, false, null);

        JsonNode report = broker.api().post(PATH + "/%2F", """
                {"queues": [{"name": "same", "arguments": {"x-max-length": "5.0", "x-queue-type": "classic"}},
                            {"name": "differs", "arguments": {"x-max-length": 5}},
                            {"name": "new", "durabel": false}],
                 "bindigns": []}""").json();

        assertThat(report.get("unsupported"))
                .map(JsonNode::asText)
                .containsExactly(
                        "The section 'bindigns' is not known, and is left out.",
                        "The queue 'differs' in vhost '/' exists with other settings, and keeps them.",
                        "The field 'durabel' is not known, and is left out (queues[2]).");
        assertThat(broker.api().get("/api/queues/%2F/new").json().get("durable").asBoolean())
                .isTrue();
    }

    @Test
    void aBadFileChangesNothingAndItsErrorNamesThePlace() throws Exception {
        broker.settings().maxQueues(2);
        String before = broker.api().get(PATH).ok().text();
        String table = """
                "password_hash": ""        | "password_hash": "*"      | 'users[3].password_hash' must be Base64
                "name": "root", (.*)\\["administrator"\\] | "name": "guest", $1[] | 'permissions[0].user' is 'root', who is neither
                \\["administrator"\\](.*)  | []$1 {"name": "guest", "tags": ""}, | 'users' would leave the broker without an administrator
                "\\^events\\$"             | "("                       | 'permissions[1]' is wrong: 'write' is not a regular expression
                "shop", "name": "short"    | "shpo", "name": "short"   | 'policies[0].vhost' is 'shpo', which is neither
                "max-length": 1            | "max-length": -1          | 'policies[0]' is wrong: invalid
                "priority": 3              | "priority": "high"        | 'policies[0].priority' must be a whole number
                "x-max-priority": 5        | "x-max-priority": 500     | 'queues[1]' is wrong: invalid arg 'x-max-priority'
                "stream"                   | "classic"                 | 'queues[2]' is beyond max-queues 2
                "fanout"                   | "fan-out"                 | 'exchanges[1]' is wrong: unknown exchange type 'fan-out'
                "topic"                    | "x-consistent-hash"       | 'bindings[0]' is wrong: the routing key must be a whole number
                "destination": "rejected"  | "destination": "nothing"  | 'bindings[1].destination' is 'nothing', which is neither
                "queues": \\[              | "queues": [7,             | 'queues[0]' must be an object
                "priority": 3              | "priority": 3,            | not valid JSON at line 35
                (?s).*                     | {"id": 1}                 | these are not definitions
                """;
        for (String row : table.lines().toList()) {
            String[] cells = row.split("\\s+\\| ", -1);
            assertThat(broker.api()
                            .post(PATH, export().replaceFirst(cells[0], cells[1]))
                            .reason(400))
                    .as(row)
                    .startsWith(cells[2]);
        }
        assertThat(broker.api().get(PATH).text()).isEqualTo(before);
    }

    @Test
    void aFileIsLoadedAtEachStartHoweverItWasSaved(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("definitions.json"), "\uFEFF" + export().replace("\n", "\r\n"));
        broker.settings().definitions(file);
        TestApiClient root = broker.anonymous().as("root", "root-pässword");
        root.delete("/api/queues/shop/orders").ok();

        Files.writeString(file, export(), StandardCharsets.UTF_16);
        broker.restart();

        assertThat(broker.api()
                        .get("/api/queues/shop/orders")
                        .json()
                        .get("policy")
                        .asText())
                .isEqualTo("short");
        assertThat(broker.log().lines())
                .anyMatch(line -> line.contains("WARN") && line.contains("'mover'"))
                .noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void aBadFileEndsTheStartWithOneLine(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("definitions.json");
        broker.settings().definitions(file);
        assertThatThrownBy(broker::running)
                .hasMessage("cannot import the definitions in " + file + ": there is no such file");

        Files.writeString(file, "{\"queues\": [{\"name\": \"q\", \"vhost\": \"a\\nb\"}]}");
        assertThatThrownBy(broker::running)
                .hasMessageEndingWith(
                        ": 'queues[0].vhost' is 'a\\u000ab', which is neither in the file nor in the broker");
    }
}
