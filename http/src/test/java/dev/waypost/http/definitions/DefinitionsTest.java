package dev.waypost.http.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.Api;
import dev.waypost.http.fixture.TestBroker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class DefinitionsTest {
    private static final String PATH = "/api/definitions";

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @RegisterExtension
    final TestBroker other = new TestBroker();

    static String export() throws IOException {
        try (InputStream file = DefinitionsTest.class.getResourceAsStream("export.json")) {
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

        Api root = broker.anonymous().as("root", "root-pässword");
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
                {"users":4,"vhosts":2,"permissions":2,"policies":1,"exchanges":2,"queues":2,"bindings":3}""");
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
                        "The topic permissions of user 'billing' on exchange 'events' in vhost 'shop' are left out, so routing keys are not restricted.",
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
        Api api = broker.api();
        api.post(PATH, export()).ok();
        api.put("/api/vhosts/copy", "").ok();
        Api.Answer shop = api.get(PATH + "/shop?download=a%22%0Ab.json").ok();

        api.post(PATH + "/copy", shop.text()).ok();

        assertThat(api.get(PATH + "/copy").text())
                .isEqualTo(shop.text())
                .contains("\"orders\"")
                .doesNotContain("password");
        assertThat(shop.header("Content-Disposition")).isEqualTo("attachment; filename*=UTF-8''a%22%0Ab.json");
        assertThat(api.post(PATH, shop.text()).reason(400))
                .isEqualTo("'policies[0].vhost' is required, unless the file is imported into one vhost");
        assertThat(api.post(PATH + "/copy", export()).reason(400))
                .isEqualTo("'policies[0].vhost' is not 'copy', which the file is imported into");
    }

    @Test
    void aQueueThatExistsKeepsItsSettingsAndSlipsOfThePenAreListed() throws Exception {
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
                "name": "legacy"           | "name": "root"            | 'users[2]' contradicts 'users[0]'
                "name": "legacy"           | "name": ""                | 'users[2].name' must not be empty
                _sha512                    | _sha256                   | 'users[1]' is wrong: password_hash is not one that
                _md5                       | _crc                      | 'users[2]' is wrong: hashing_algorithm
                "password_hash": ""        | "password_hash": "*"      | 'users[3].password_hash' must be Base64
                "name": "root", (.*)\\["administrator"\\] | "name": "guest", $1[] | 'permissions[0].user' is 'root', who is neither
                \\["administrator"\\](.*)  | []$1 {"name": "guest", "tags": ""}, | 'users' would leave the broker without an administrator
                "\\^events\\$"             | "("                       | 'permissions[1]' is wrong: 'write' is not a regular expression
                "shop", "name": "short"    | "shpo", "name": "short"   | 'policies[0].vhost' is 'shpo', which is neither
                "max-length": 1            | "max-length": -1          | 'policies[0]' is wrong: invalid
                "priority": 3              | "priority": "high"        | 'policies[0].priority' must be a whole number
                "x-max-priority": 5        | "x-max-priority": 500     | 'queues[1]' is wrong: invalid arg 'x-max-priority'
                "durable": true            | "durable": false          | 'queues[0]' is wrong: invalid property 'non-durable'
                "stream"                   | "classic"                 | 'queues[2]' is beyond max-queues 2
                "fanout"                   | "fan-out"                 | 'exchanges[1]' is wrong: unknown exchange type 'fan-out'
                "topic"                    | "x-consistent-hash"       | 'bindings[0]' is wrong: The binding key must be an integer
                "destination": "rejected"  | "destination": "nothing"  | 'bindings[1].destination' is 'nothing', which is neither
                "source": "amq.topic"      | "source": ""              | 'bindings[2]' is wrong: operation not permitted on the default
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
        Api root = broker.anonymous().as("root", "root-pässword");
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
