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
class OperatingTest {
    private static SmallBroker broker;

    private final Shell shell = broker.shell();

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path data) throws IOException {
        broker = new SmallBroker(data, SmallBroker.ALL_HISTORY);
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

        Shell.Result worst = shell.run("attention --limit 1");

        assertThat(worst.rows())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("warning no_consumer / neglected No consumer; 1,500 waiting");
        assertThat(worst.errors()).contains("more; --limit lists them");
    }

    @Test
    void aQueueNamesWhoHoldsAMessageWithoutConsuming() throws Exception {
        shell.run("queues create held").ok();
        shell.run("publish held one").ok();
        broker.channel().basicGet("held", false);

        assertThat(shell.run("queues show held").rows())
                .anyMatch(row -> row.startsWith("ALSO HELD BY USER CONNECTION"))
                .last()
                .asString()
                .contains("get guest ")
                .endsWith(" 1");
    }

    @Test
    void aSearchShowsWhenAMessageIsDueAndFindsThoseOfATransaction() throws Exception {
        shell.run("queues create awaited").ok();
        shell.run("queues create awaited.checks").ok();
        shell.run("publish awaited x --id awaited-due --header x-deliver-in=3600000")
                .ok();
        shell.run(
                        "publish awaited x --id awaited-prepared --header x-prepare=tx --header x-prepare-check=awaited.checks")
                .ok();

        String due = shell.run("search --id awaited-due --json")
                .json()
                .findPath("due_at")
                .asText();
        assertThat(shell.run("search --id awaited-due").rows().get(1)).contains(" delayed " + due + " ");
        assertThat(shell.run("search --transaction tx").rows())
                .hasSize(2)
                .last()
                .asString()
                .contains("awaited-prepared");
    }

    @Test
    void whatIsPublishedIsCountedAndConsumedInOrder() throws IOException {
        shell.run("queues create plain").ok();
        assertThat(shell.feed("\uFEFFeins\r\n\r\nzwei ✓\r\ndrei".getBytes(UTF_8))
                        .run("publish plain --lines")
                        .rows())
                .containsExactly("Published 3 messages.");
        shell.run("publish plain vier --id 4 --key k --header a=b --content-type text/csv")
                .ok();

        assertThat(shell.run("queues list plain").rows().get(1)).startsWith("plain 4 0 0 0 0 0 0 ");
        assertThat(shell.run("consume plain --count 3").rows()).containsExactly("eins", "zwei ✓", "drei");
        JsonNode last = shell.run("consume plain --wait 0 --json").json();
        assertThat(last.path("body").asText()).isEqualTo("vier");
        assertThat(last.path("properties").toString())
                .contains("\"message_id\":\"4\"", "\"x-order-key\":\"k\"", "\"a\":\"b\"", "text/csv");
        assertThat(counted("plain", "messages")).isZero();
    }

    @Test
    void aLargeBinaryBodyComesBackByteForByte() throws IOException {
        byte[] body = new byte[300_000];
        new Random(1).nextBytes(body);
        shell.run("queues create binary").ok();
        shell.feed(body).run("publish binary --id binary").ok();

        assertThat(shell.run("trace --id binary --body").bytes().array()).isEqualTo(body);
        assertThat(shell.run("consume binary --count 1 --raw").bytes().array()).isEqualTo(body);
    }

    @Test
    void aBodyBeyondTheLimitIsRefusedByName() {
        shell.run("queues create large").ok();
        assertThat(shell.feed(new byte[20 << 20]).run("publish large").failure(1))
                .contains("1048576");
    }

    @Test
    void aMessageThatCannotBeWrittenOutStaysInItsQueue() {
        shell.run("queues create unwritten").ok();
        shell.feed("1\n2\n3\n4\n".getBytes(UTF_8))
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

        assertThat(shell.runInto(fillsUp, "consume unwritten").failure(1)).contains("No space left on device");
        assertThat(shell.run("consume unwritten --wait 0").rows()).containsExactly("3", "4");
    }

    @Test
    void anOrderIsFoundTracedAndResent() throws IOException {
        shell.run("queues create orders").ok();
        shell.run("publish orders", "{\"order\":1234}", "--id", "order-1234").ok();
        shell.run("consume orders --count 1").ok();

        assertThat(shell.run("search order-1234").rows().get(1)).endsWith(" acked orders order-1234 {\"order\":1234}");
        String ref = shell.run("search --queue orders --state ACKED --from 1h --json")
                .json()
                .get(0)
                .path("ref")
                .asText();
        assertThat(shell.run("trace", ref).ok())
                .containsSubsequence("order-1234", "published", "guest", "delivered", "acked", "{\"order\":1234}");
        assertThat(shell.run("queues slowest orders").rows().get(1)).contains(ref);

        assertThat(shell.run("resend --into orders --dry-run", ref).rows()).containsExactly("Would resend 1 message.");
        assertThat(counted("orders", "messages")).isZero();
        assertThat(shell.run("resend --into orders --id order-1234").rows()).containsExactly("Resent 1 message.");
        assertThat(shell.run("queues oldest orders").rows().get(1)).contains(ref);
        assertThat(shell.run("trace --id nothing").failure(1)).contains("no message with id 'nothing'");
    }

    @Test
    void deadLettersAreGroupedDiscardedAndRedriven() throws Exception {
        shell.run("queues create failing --argument x-delivery-limit=0").ok();
        shell.feed("a\nb\nc\n".getBytes(UTF_8)).run("publish failing --lines").ok();
        Channel channel = broker.channel();
        channel.queueDeclare("failing", true, false, false, Map.of("x-delivery-limit", 0));
        for (int i = 0; i < 3; i++) {
            channel.basicReject(channel.basicGet("failing", false).getEnvelope().getDeliveryTag(), true);
        }
        await().until(() -> shell.run("queues show failing").ok().contains("3 in failing.dead"));
        String ref = shell.run("search --queue failing --text b --json")
                .json()
                .get(0)
                .path("ref")
                .asText();

        assertThat(shell.run("queues dead failing.dead").rows().get(1).strip()).startsWith("3 failing ");
        assertThat(shell.run("queues letters failing --limit 2").rows()).hasSize(3);
        assertThat(shell.run("queues letters failing --limit 2 --page 2").rows())
                .hasSize(2);
        assertThat(shell.run("redrive failing --died-in elsewhere").rows()).containsExactly("Redrove 0 dead letters.");
        assertThat(shell.run("discard failing.dead --dry-run").rows()).containsExactly("Would discard 3 dead letters.");
        assertThat(shell.run("discard failing.dead").failure(2)).contains("give --all");
        assertThat(shell.run("discard failing.dead", ref).rows()).containsExactly("Discarded 1 dead letter.");
        assertThat(shell.run("redrive failing").rows()).containsExactly("Redrove 2 dead letters.");
        assertThat(shell.run("consume failing --wait 0").rows()).containsExactly("a", "c");
    }

    @Test
    void delayedMessagesAreCancelledAndReleased() throws Exception {
        shell.run("queues create later").ok();
        shell.run("publish later unwanted --id unwanted --delay 2h").ok();
        shell.run("publish later wanted --delay 2h").ok();

        String today = LocalDate.now(ZoneOffset.UTC).toString();
        String job = shell.run("cancel --id unwanted --dry-run --json --to", today)
                .json()
                .get("id")
                .asText();
        for (int press = 0; press < 2; press++) {
            assertThat(shell.run("confirm", job).rows()).containsExactly("Cancelled 1 delayed message.");
        }
        assertThat(shell.run("release --queue later").rows()).containsExactly("Released 1 delayed message.");
        assertThat(shell.run("consume later --wait 0").rows()).containsExactly("wanted");
    }

    @Test
    void aQueueWithMessagesIsNotDeletedByAccident() throws IOException {
        shell.run("queues create doomed").ok();
        shell.run("publish doomed x").ok();

        assertThat(shell.run("queues delete doomed").failure(1)).contains("holds 1 message; --force");
        assertThat(shell.run("queues purge doomed --dry-run").rows())
                .containsExactly("Would purge queue 'doomed', with 1 message.");
        assertThat(counted("doomed", "messages")).isOne();
        shell.run("publish doomed later --delay 1h").ok();
        assertThat(shell.run("queues purge doomed").ok())
                .contains("with 1 message. Its delayed messages (1) will still");
        assertThat(shell.run("queues delete doomed").failure(1)).contains("awaits 1 delayed message; --force");
        shell.run("cancel --queue doomed").ok();
        shell.run("queues delete doomed").ok();
        assertThat(shell.run("publish doomed x").failure(1)).contains("to no queue");
    }

    @Test
    void namesAndBodiesStayText() {
        String name = "odd/%2F +?#\u001b[31m\u009b";
        shell.run("queues create", name).ok();
        shell.run("publish", name, "a\u001b]0;title\u0007\rb", "--id", "odd\nid")
                .ok();

        for (Shell.Result result : List.of(
                shell.run("queues list odd"),
                shell.run("queues list odd --json"),
                shell.run("queues show", name),
                shell.run("search --queue", name),
                shell.run("trace --id", "odd\nid"),
                shell.run("consume --count 1", name))) {
            assertThat(result.ok()).containsIgnoringCase("\\u001b").doesNotContainPattern("[\\p{Cc}&&[^\\n]]|odd\\n");
        }
    }

    @Test
    void aNewUserMayDoWhatIsGrantedAndNoMore() throws IOException {
        Path password = Files.writeString(folder.resolve("password"), "sésame ouvre-toi\r\n");
        shell.run("queues create anns").ok();
        shell.run("users add ann --new-password-file", password).ok();
        assertThat(shell.run("users add ann --new-password-file", password).failure(1))
                .contains("exists");
        shell.run("users grant ann --read ^anns$").ok();
        shell.run("users set-tags ann management").ok();
        Shell ann = broker.shell().set("WAYPOST_USER", "ann").set("WAYPOST_PASSWORD", "sésame ouvre-toi");

        assertThat(shell.run("users").rows()).contains("ann management / ^anns$");
        assertThat(ann.run("consume anns --wait 0").ok()).isEmpty();
        assertThat(ann.run("publish anns x").failure(1)).contains("refused");
        assertThat(ann.run("backup", folder.resolve("backup.zip")).failure(1)).contains("ann", "dministrator");

        shell.run("users set-password ann --new-password-file", Files.writeString(password, "another"))
                .ok();
        assertThat(ann.run("queues").failure(1)).contains("refuses user 'ann'");
        assertThat(ann.run("queues --password-file", password, "list", "anns").ok())
                .contains("anns");
        shell.run("users revoke ann").ok();
        assertThat(shell.run("users").rows()).contains("ann management");
        shell.run("users delete ann").ok();
        assertThat(shell.run("users set-tags ann").failure(1)).contains("ann");
    }

    @Test
    void definitionsGoOutAndComeBackAndWhatIsNotSupportedIsListed() throws IOException {
        Path file = folder.resolve("definitions.json");
        shell.run("queues create defined --argument x-max-length=5").ok();
        shell.run("definitions export", file).ok();
        shell.run("queues delete defined").ok();

        assertThat(shell.run("definitions import", file).ok()).doesNotContain("NOT SUPPORTED");
        assertThat(shell.run("queues show defined").ok()).contains("\"x-max-length\":5");
        Files.writeString(
                file,
                "\uFEFF{\"queues\":[{\"name\":\"log\",\"durable\":true,\"arguments\":{\"x-queue-type\":\"stream\"}}]}");
        assertThat(shell.run("definitions import --vhost /", file).ok())
                .containsSubsequence("NOT SUPPORTED", "log", "stream");
    }

    private long counted(String queue, String field) throws IOException {
        return shell.run("queues show --json", queue).json().path(field).asLong(-1);
    }

    @Test
    void aSearchOverGroupsNamesEachHitsGroupAndTheGroupThatFailed() throws IOException {
        String groups;
        try (SmallBroker west = new SmallBroker(folder, SmallBroker.ALL_HISTORY)) {
            groups = "east=http://127.0.0.1:%d,west=http://127.0.0.1:%d".formatted(broker.httpPort(), west.httpPort());
            List<Shell> sites = List.of(shell, west.shell());
            sites.forEach(site -> site.run("queues create spread").ok());
            for (int i = 0; i < 4; i++) {
                sites.get(i % 2)
                        .run("publish spread --key spread --id spread-" + i)
                        .ok();
                long published = System.currentTimeMillis();
                await().pollInterval(Duration.ofMillis(1)).until(() -> System.currentTimeMillis() > published);
            }

            Shell.Result newest = shell.run("search spread --limit 3 --json --group", groups);
            assertThat(newest.json().findValuesAsText("message_id"))
                    .containsExactly("spread-3", "spread-2", "spread-1");
            assertThat(newest.json().findValuesAsText("group")).containsExactly("west", "east", "west");
            assertThat(newest.errors()).contains("Stopped at 3");
        }

        Shell.Result partial = shell.run("search spread-2 --group", groups);
        assertThat(partial.failure(3)).contains("group west: cannot reach");
        assertThat(partial.output().lines())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("east ")
                .contains("spread-2");
    }
}
