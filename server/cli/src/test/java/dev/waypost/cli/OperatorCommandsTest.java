package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands against one broker. Each test has queues of its own. */
class OperatorCommandsTest {
    private static SmallSegmentBroker broker;

    private final CliRunner cli = broker.cli();

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path data) throws IOException {
        broker = new SmallSegmentBroker(data, SmallSegmentBroker.ALL_HISTORY);
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @Test
    void attentionNamesTheWorstQueueAndSaysThatThereAreMore() throws Exception {
        Channel channel = broker.channel();
        channel.confirmSelect();
        for (Map.Entry<String, Integer> backlog :
                Map.of("neglected", 1500, "forgotten", 1000).entrySet()) {
            channel.queueDeclare(backlog.getKey(), true, false, false, Map.of());
            for (int i = 0; i < backlog.getValue(); i++) {
                channel.basicPublish("", backlog.getKey(), null, new byte[0]);
            }
        }
        channel.waitForConfirmsOrDie();

        CliRunner.Result worst = cli.run("attention --limit 1");

        assertThat(worst.rows())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("warning no_consumer / neglected No consumer; 1,500 waiting");
        assertThat(worst.errors()).contains("more; --limit lists them");
    }

    @Test
    void aQueueNamesWhoHoldsAMessageWithoutConsuming() throws Exception {
        cli.run("queues create held").ok();
        cli.run("publish held one").ok();
        broker.channel().basicGet("held", false);

        assertThat(cli.run("queues show held").rows())
                .anyMatch(row -> row.startsWith("ALSO HELD BY USER CONNECTION"))
                .last()
                .asString()
                .contains("get guest ")
                .endsWith(" 1");
    }

    @Test
    void aSearchShowsWhenAMessageIsDueAndFindsThoseOfATransaction() throws Exception {
        cli.run("queues create awaited").ok();
        cli.run("queues create awaited.checks").ok();
        cli.run("publish awaited x --id awaited-due --header x-deliver-in=3600000")
                .ok();
        cli.run("publish awaited x --id awaited-prepared --header x-prepare=tx --header x-prepare-check=awaited.checks")
                .ok();

        String due = cli.run("search --id awaited-due --json")
                .json()
                .findPath("due_at")
                .asText();
        assertThat(cli.run("search --id awaited-due").rows().get(1)).contains(" delayed " + due + " ");
        assertThat(cli.run("search --transaction tx").rows())
                .hasSize(2)
                .last()
                .asString()
                .contains("awaited-prepared");
    }

    @Test
    void whatIsPublishedIsCountedAndConsumedInOrder() throws IOException {
        cli.run("queues create plain").ok();
        assertThat(cli.feed("\uFEFFeins\r\n\r\nzwei ✓\r\ndrei".getBytes(UTF_8))
                        .run("publish plain --lines")
                        .rows())
                .containsExactly("Published 3 messages.");
        cli.run("publish plain vier --id 4 --key k --header a=b --content-type text/csv")
                .ok();

        assertThat(cli.run("queues list plain").rows().get(1)).startsWith("plain 4 0 0 0 0 0 0 ");
        assertThat(cli.run("consume plain --count 3").rows()).containsExactly("eins", "zwei ✓", "drei");
        JsonNode last = cli.run("consume plain --wait 0 --json").json();
        assertThat(last.path("body").asText()).isEqualTo("vier");
        assertThat(last.path("properties").toString())
                .contains("\"message_id\":\"4\"", "\"x-order-key\":\"k\"", "\"a\":\"b\"", "text/csv");
        assertThat(counted("plain", "messages")).isZero();
    }

    @Test
    void aLargeBinaryBodyComesBackByteForByte() throws IOException {
        byte[] body = new byte[300_000];
        new Random(1).nextBytes(body);
        cli.run("queues create binary").ok();
        cli.feed(body).run("publish binary --id binary").ok();

        assertThat(cli.run("trace --id binary --body").bytes().array()).isEqualTo(body);
        assertThat(cli.run("consume binary --count 1 --raw").bytes().array()).isEqualTo(body);
    }

    @Test
    void aBodyBeyondTheLimitIsRefusedByName() {
        cli.run("queues create large").ok();
        assertThat(cli.feed(new byte[20 << 20]).run("publish large").failure(1)).contains("1048576");
    }

    @Test
    void aMessageThatCannotBeWrittenOutStaysInItsQueue() {
        cli.run("queues create unwritten").ok();
        cli.feed("1\n2\n3\n4\n".getBytes(UTF_8))
                .run("publish unwritten --lines")
                .ok();
        ByteArrayOutputStream fillsUp = new ByteArrayOutputStream() {
            @Override
            public void flush() throws IOException {
                if (size() > 4) {
                    throw new IOException("No space left on device");
                }
            }
        };

        assertThat(cli.runInto(fillsUp, "consume unwritten").failure(1)).contains("No space left on device");
        assertThat(cli.run("consume unwritten --wait 0").rows()).containsExactly("3", "4");
    }

    @Test
    void anOrderIsFoundTracedAndResent() throws IOException {
        cli.run("queues create orders").ok();
        cli.run("publish orders", "{\"order\":1234}", "--id", "order-1234").ok();
        cli.run("consume orders --count 1").ok();

        assertThat(cli.run("search order-1234").rows().get(1)).endsWith(" acked orders order-1234 {\"order\":1234}");
        String ref = cli.run("search --queue orders --state ACKED --from 1h --json")
                .json()
                .get(0)
                .path("ref")
                .asText();
        assertThat(cli.run("trace", ref).ok())
                .containsSubsequence("order-1234", "published", "guest", "delivered", "acked", "{\"order\":1234}");
        assertThat(cli.run("queues slowest orders").rows().get(1)).contains(ref);

        assertThat(cli.run("resend --into orders --dry-run", ref).rows()).containsExactly("Would resend 1 message.");
        assertThat(counted("orders", "messages")).isZero();
        assertThat(cli.run("resend --into orders --id order-1234").rows()).containsExactly("Resent 1 message.");
        assertThat(cli.run("queues oldest orders").rows().get(1)).contains(ref);
        assertThat(cli.run("trace --id nothing").failure(1)).contains("no message with id 'nothing'");
    }

    @Test
    void deadLettersAreGroupedDiscardedAndRedriven() throws Exception {
        cli.run("queues create failing --argument x-delivery-limit=0").ok();
        cli.feed("a\nb\nc\n".getBytes(UTF_8)).run("publish failing --lines").ok();
        Channel channel = broker.channel();
        channel.queueDeclare("failing", true, false, false, Map.of("x-delivery-limit", 0));
        for (int i = 0; i < 3; i++) {
            channel.basicReject(channel.basicGet("failing", false).getEnvelope().getDeliveryTag(), true);
        }
        await().until(() -> cli.run("queues show failing").ok().contains("3 in failing.dead"));
        String ref = cli.run("search --queue failing --text b --json")
                .json()
                .get(0)
                .path("ref")
                .asText();

        assertThat(cli.run("queues dead failing.dead").rows().get(1).strip()).startsWith("3 failing ");
        assertThat(cli.run("queues letters failing --limit 2").rows()).hasSize(3);
        assertThat(cli.run("queues letters failing --limit 2 --page 2").rows()).hasSize(2);
        assertThat(cli.run("redrive failing --died-in elsewhere").rows()).containsExactly("Redrove 0 dead letters.");
        assertThat(cli.run("discard failing.dead --dry-run").rows()).containsExactly("Would discard 3 dead letters.");
        assertThat(cli.run("discard failing.dead").failure(2)).contains("give --all");
        assertThat(cli.run("discard failing.dead", ref).rows()).containsExactly("Discarded 1 dead letter.");
        assertThat(cli.run("redrive failing").rows()).containsExactly("Redrove 2 dead letters.");
        assertThat(cli.run("consume failing --wait 0").rows()).containsExactly("a", "c");
    }

    @Test
    void delayedMessagesAreCancelledAndReleased() throws Exception {
        cli.run("queues create later").ok();
        cli.run("publish later unwanted --id unwanted --delay 2h").ok();
        cli.run("publish later wanted --delay 2h").ok();

        String today = LocalDate.now(ZoneOffset.UTC).toString();
        String job = cli.run("cancel --id unwanted --dry-run --json --to", today)
                .json()
                .get("id")
                .asText();
        for (int press = 0; press < 2; press++) {
            assertThat(cli.run("confirm", job).rows()).containsExactly("Cancelled 1 delayed message.");
        }
        assertThat(cli.run("release --queue later").rows()).containsExactly("Released 1 delayed message.");
        assertThat(cli.run("consume later --wait 0").rows()).containsExactly("wanted");
    }

    @Test
    void aQueueWithMessagesIsNotDeletedByAccident() throws IOException {
        cli.run("queues create doomed").ok();
        cli.run("publish doomed x").ok();

        assertThat(cli.run("queues delete doomed").failure(1)).contains("holds 1 message; --force");
        assertThat(cli.run("queues purge doomed --dry-run").rows())
                .containsExactly("Would purge queue 'doomed', with 1 message.");
        assertThat(counted("doomed", "messages")).isOne();
        cli.run("publish doomed later --delay 1h").ok();
        assertThat(cli.run("queues purge doomed").ok()).contains("with 1 message. Its delayed messages (1) will still");
        assertThat(cli.run("queues delete doomed").failure(1)).contains("awaits 1 delayed message; --force");
        cli.run("cancel --queue doomed").ok();
        cli.run("queues delete doomed").ok();
        assertThat(cli.run("publish doomed x").failure(1)).contains("to no queue");
    }

    @Test
    void namesAndBodiesStayText() {
        String name = "odd/%2F +?#\u001b[31m\u009b";
        cli.run("queues create", name).ok();
        cli.run("publish", name, "a\u001b]0;title\u0007\rb", "--id", "odd\nid").ok();

        for (CliRunner.Result result : List.of(
                cli.run("queues list odd"),
                cli.run("queues list odd --json"),
                cli.run("queues show", name),
                cli.run("search --queue", name),
                cli.run("trace --id", "odd\nid"),
                cli.run("consume --count 1", name))) {
            assertThat(result.ok()).containsIgnoringCase("\\u001b").doesNotContainPattern("[\\p{Cc}&&[^\\n]]|odd\\n");
        }
    }

    @Test
    void aNewUserMayDoWhatIsGrantedAndNoMore() throws IOException {
        Path password = Files.writeString(folder.resolve("password"), "sésame ouvre-toi\r\n");
        cli.run("queues create anns").ok();
        cli.run("users add ann --new-password-file", password).ok();
        assertThat(cli.run("users add ann --new-password-file", password).failure(1))
                .contains("exists");
        cli.run("users grant ann --read ^anns$").ok();
        cli.run("users set-tags ann management").ok();
        CliRunner ann = broker.cli().set("WAYPOST_USER", "ann").set("WAYPOST_PASSWORD", "sésame ouvre-toi");

        assertThat(cli.run("users").rows()).contains("ann management / ^anns$");
        assertThat(ann.run("consume anns --wait 0").ok()).isEmpty();
        assertThat(ann.run("publish anns x").failure(1)).contains("refused");
        assertThat(ann.run("backup", folder.resolve("backup.zip")).failure(1)).contains("ann", "dministrator");

        cli.run("users set-password ann --new-password-file", Files.writeString(password, "another"))
                .ok();
        assertThat(ann.run("queues").failure(1)).contains("refuses user 'ann'");
        assertThat(ann.run("queues --password-file", password, "list", "anns").ok())
                .contains("anns");
        cli.run("users revoke ann").ok();
        assertThat(cli.run("users").rows()).contains("ann management");
        cli.run("users delete ann").ok();
        assertThat(cli.run("users set-tags ann").failure(1)).contains("ann");
    }

    @Test
    void definitionsGoOutAndComeBackAndWhatIsNotSupportedIsListed() throws IOException {
        Path file = folder.resolve("definitions.json");
        cli.run("queues create defined --argument x-max-length=5").ok();
        cli.run("definitions export", file).ok();
        cli.run("queues delete defined").ok();

        assertThat(cli.run("definitions import", file).ok()).doesNotContain("NOT SUPPORTED");
        assertThat(cli.run("queues show defined").ok()).contains("\"x-max-length\":5");
        Files.writeString(
                file,
                "\uFEFF{\"queues\":[{\"name\":\"log\",\"durable\":true,\"arguments\":{\"x-queue-type\":\"stream\"}}]}");
        assertThat(cli.run("definitions import --vhost /", file).ok())
                .containsSubsequence("NOT SUPPORTED", "log", "stream");
    }

    private long counted(String queue, String field) throws IOException {
        return cli.run("queues show --json", queue).json().path(field).asLong(-1);
    }

    @Test
    void aSearchOverGroupsNamesEachHitsGroupAndTheGroupThatFailed() throws IOException {
        String groups;
        try (SmallSegmentBroker west = new SmallSegmentBroker(folder, SmallSegmentBroker.ALL_HISTORY)) {
            groups = "east=http://127.0.0.1:%d,west=http://127.0.0.1:%d".formatted(broker.httpPort(), west.httpPort());
            List<CliRunner> sites = List.of(cli, west.cli());
            sites.forEach(site -> site.run("queues create spread").ok());
            for (int i = 0; i < 4; i++) {
                sites.get(i % 2)
                        .run("publish spread --key spread --id spread-" + i)
                        .ok();
                long published = System.currentTimeMillis();
                await().pollInterval(Duration.ofMillis(1)).until(() -> System.currentTimeMillis() > published);
            }

            CliRunner.Result newest = cli.run("search spread --limit 3 --json --group", groups);
            assertThat(newest.json().findValuesAsText("message_id"))
                    .containsExactly("spread-3", "spread-2", "spread-1");
            assertThat(newest.json().findValuesAsText("group")).containsExactly("west", "east", "west");
            assertThat(newest.errors()).contains("Stopped at 3");
        }

        CliRunner.Result partial = cli.run("search spread-2 --group", groups);
        assertThat(partial.failure(3)).contains("group west: cannot reach");
        assertThat(partial.output().lines())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("east ")
                .contains("spread-2");
    }
}
