package dev.waypost.http.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waypost.history.trace.MessageState;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryRoutesTest extends HistoryRoutesFixture {
    @Test
    void aTimelineTellsWhoPublishedWhoTookItWhatFailedAndTheAck() throws Exception {
        declare("orders", Map.of());
        publish("orders", "1234", Map.of("x-order-key", "ann"));
        failWith("orders", "retry", "card declined");
        ack("orders", "1234");

        JsonNode page = details("1234");

        assertThat(page.get("state").asText()).isEqualTo("acked");
        assertThat(page.get("body").asText()).isEqualTo("body of 1234");
        assertThat(page.at("/properties/headers/x-order-key").asText()).isEqualTo("ann");
        assertThat(texts(page.get("events"), "type"))
                .containsExactly("published", "queued", "delivered", "failed", "delivered", "acked");
        assertThat(page.at("/events/0/user").asText()).isEqualTo("guest");
        assertThat(page.at("/events/0/connection").asText()).startsWith("127.0.0.1:");
        assertThat(page.at("/events/2/consumer").asText()).isEqualTo("worker");
        assertThat(page.at("/events/3/consumer").asText()).isEqualTo("worker");
        assertThat(page.at("/events/3/error").asText()).isEqualTo("card declined");
        assertThat(page.at("/events/3/queue").asText()).isEqualTo("orders");
        assertThat(page.at("/events/5/after_ms").asLong())
                .isEqualTo(Duration.between(
                                Instant.parse(page.at("/events/4/at").asText()),
                                Instant.parse(page.at("/events/5/at").asText()))
                        .toMillis());
    }

    @Test
    void everyStateIsShownAndSearchable() throws Exception {
        declare("plain", Map.of());
        declare("retried", Map.of("x-delayed-retry-min", 3_600_000));
        declare("limited", Map.of("x-delivery-limit", 0));
        declare("once", Map.of("x-dedup-window", 3_600_000));
        declare("full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        declare("brief", Map.of("x-message-ttl", 0));
        declare("purged", Map.of());
        publish("plain", "acked", Map.of());
        ack("plain", "acked");
        publish("plain", "unacked", Map.of());
        take("plain", "unacked");
        publish("plain", "queued", Map.of());
        publish("plain", "delayed", Map.of("x-deliver-in", 3_600_000));
        publish("plain", "cancelled", Map.of("x-deliver-in", 3_600_000));
        publish(
                "waypost.control",
                "cancel",
                new BasicProperties.Builder().headers(Map.of("x-message-id", "cancelled")),
                new byte[0]);
        publish("retried", "retrying", Map.of("x-order-key", "k"));
        publish("retried", "blocked", Map.of("x-order-key", "k"));
        nack("retried", "retrying", true);
        assertThat(channel().basicGet("retried", false)).isNull();
        publish("limited", "dead", Map.of());
        nack("limited", "dead", true);
        publish("once", "first", Map.of("x-deduplication-header", "same"));
        ack("once", "first");
        publish("once", "duplicate", Map.of("x-deduplication-header", "same"));
        publish("full", "refused", Map.of());
        publish("nowhere", "unroutable", Map.of());
        publish("brief", "expired", Map.of());
        publish("purged", "discarded", Map.of());
        channel().queuePurge("purged");

        publish(
                "waypost.control",
                "rollback",
                new BasicProperties.Builder().headers(Map.of("x-prepare", "c")),
                new byte[0]);
        publish(
                "purged",
                "prepared",
                Map.of("x-prepare", "a", "x-prepare-check", "full", "x-prepare-timeout", 3_600_000));
        publish("purged", "undecided", Map.of("x-prepare", "b", "x-prepare-check", "full", "x-prepare-timeout", 1));
        publish("purged", "rolled_back", Map.of("x-prepare", "c", "x-prepare-check", "full"));
        await().until(() -> stateOf("undecided").equals("undecided"));

        for (MessageState state : MessageState.values()) {
            String word = Json.label(state);
            assertThat(stateOf(word)).isEqualTo(word);
            assertThat(ids("state=" + word))
                    .as(word)
                    .isEqualTo(state == MessageState.ACKED ? List.of("first", word) : List.of(word));
        }
        assertThat(ids("queue=plain")).containsExactly("cancelled", "delayed", "queued", "unacked", "acked");
        assertThat(ids("queue=limited&state=dead"))
                .isEqualTo(ids("queue=limited.dead"))
                .containsExactly("dead");
        assertThat(timeline("cancelled")).containsExactly("published", "delayed", "cancelled");
    }

    @Test
    void eachParameterNarrowsTheSearch() throws Exception {
        declare("a", Map.of());
        declare("b", Map.of());
        channel().queueBind("b", "amq.fanout", "");
        publish("", "a", new BasicProperties.Builder().messageId("1").correlationId("7"), "Zoë paid".getBytes(UTF_8));
        String between = after(details("1"));
        publish(
                "amq.fanout",
                "",
                new BasicProperties.Builder().messageId("2").headers(Map.of("x-order-key", 7)),
                "refund".getBytes(UTF_8));
        publish("a", "7", Map.of());

        assertThat(ids("correlation=7")).containsExactly("1");
        assertThat(ids("key=7")).containsExactly("2");
        assertThat(ids("q=7")).containsExactly("7", "2", "1");
        assertThat(ids("q=7&queue=b")).containsExactly("2");
        assertThat(ids("exchange=amq.fanout")).containsExactly("2");
        assertThat(ids("exchange=amq.default")).containsExactly("7", "1");
        assertThat(ids("text=ZO%C3%8B")).containsExactly("1");
        assertThat(ids("from=" + between)).containsExactly("7", "2");
        assertThat(ids("queue=a&to=" + details("1").get("published_at").asText()))
                .containsExactly("1");
        assertThat(ids("id=8")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "queue=q", "state=queued", "key=k", "text=body"})
    void pagesHoldEachMessageOnceAndLookingChangesNothing(String query) throws Exception {
        declare("q", Map.of());
        List<String> published =
                IntStream.range(0, 1500).mapToObj(String::valueOf).toList();
        for (String id : published) {
            channel()
                    .basicPublish(
                            "",
                            "q",
                            new BasicProperties.Builder()
                                    .messageId(id)
                                    .headers(Map.of("x-order-key", "k"))
                                    .build(),
                            ("body " + "x".repeat(200)).getBytes(UTF_8));
        }
        channel().waitForConfirmsOrDie();

        List<String> found = new ArrayList<>();
        for (String cursor = ""; !cursor.equals("null"); ) {
            JsonNode page = search(query + "&limit=333&cursor=" + cursor);
            found.addAll(texts(page.get("items"), "message_id"));
            cursor = page.get("next").asText();
        }

        Collections.reverse(found);
        assertThat(found).isEqualTo(published);
        assertThat(channel().basicGet("q", false).getEnvelope().isRedeliver()).isFalse();
        assertThat(queue("q").get("messages").asLong()).isEqualTo(1500);
    }

    @Test
    void aLargeBodyIsSearchedAcrossItsPartsAndDownloadedWhole() throws Exception {
        declare("q", Map.of());
        byte[] body = ("é".repeat((64 << 10) - 2) + "needle" + "é".repeat(200_001)).getBytes(UTF_8);
        publish("", "q", new BasicProperties.Builder().messageId("big"), body);

        JsonNode page = details("big");

        assertThat(ids("text=needle")).containsExactly("big");
        assertThat(page.get("body_truncated").asBoolean()).isTrue();
        assertThat(page.get("body_encoding").asText()).isEqualTo("string");
        assertThat(broker.api()
                        .get("/api/messages/%2F/" + page.get("ref").asText() + "/body")
                        .ok()
                        .bytes())
                .isEqualTo(body);
    }

    @Test
    void aVeryLongTimelineKeepsItsBeginningAndItsEnd() throws Exception {
        declare("q", Map.of());
        publish("q", "looping", Map.of());
        for (int i = 0; i < 150; i++) {
            channel().basicNack(take("q", "looping"), false, true);
        }
        ack("q", "looping");

        assertThat(timeline("looping")).startsWith("published", "queued").endsWith("failed", "delivered", "acked");
        assertThat(timeline("looping").size()
                        + details("looping").get("events_omitted").asInt())
                .isEqualTo(304);
    }

    @Test
    void aTransactionsMessagesExistOnlyOnceItCommits() throws Exception {
        declare("q", Map.of());
        var transactional = broker.channel();
        transactional.txSelect();
        transactional.basicPublish(
                "", "q", new BasicProperties.Builder().messageId("rolled-back").build(), new byte[1]);
        transactional.txRollback();
        transactional.basicPublish(
                "", "q", new BasicProperties.Builder().messageId("committed").build(), new byte[1]);
        transactional.queueDeclarePassive("q");
        assertThat(ids("")).isEmpty();

        transactional.txCommit();

        assertThat(ids("")).isEqualTo(ids("id=committed")).containsExactly("committed");
    }

    @Test
    void historyOutlastsARestartAndItsQueue() throws Exception {
        declare("q", Map.of());
        publish("q", "held", Map.of());
        take("q", "held");
        broker.restart();
        channel().queueDelete("q");
        declare("q", Map.of());

        assertThat(timeline("held")).containsExactly("published", "queued", "delivered", "returned", "discarded");
        assertThat(ids("queue=q")).containsExactly("held");
    }

    @Test
    void aUserSeesOnlyTheQueuesThatTheyMayRead() throws Exception {
        for (String queue : List.of("mine", "theirs")) {
            declare(queue, Map.of());
            channel().queueBind(queue, "amq.fanout", "");
            publish(queue, queue, Map.of());
            publish(queue, "later-" + queue, Map.of("x-deliver-in", 3_600_000));
        }
        publish("amq.fanout", "", new BasicProperties.Builder().messageId("both"), new byte[0]);
        publish("amq.direct", "", new BasicProperties.Builder().messageId("lost"), new byte[0]);
        TestApiClient ann = broker.user("ann", "administrator");
        broker.permit("ann", "/", "", "", "^mine$");

        JsonNode items = ann.get("/api/messages/%2F").json().get("items");

        assertThat(texts(items, "message_id")).containsExactly("both", "later-mine", "mine");
        assertThat(ann.get("/api/messages/%2F/" + items.get(0).get("ref").asText())
                        .ok()
                        .text())
                .doesNotContain("theirs");
        ann.get("/api/messages/%2F/" + details("theirs").get("ref").asText()).reason(404);
        ann.get("/api/queues/%2F/theirs/oldest").reason(401);
    }

    @Test
    void aHostSeesNeitherAnothersMessagesNorThoseOfADeletedNamesake() throws Exception {
        broker.api().put("/api/vhosts/shop", "").ok();
        var shop = broker.connect(factory -> factory.setVirtualHost("shop")).createChannel();
        shop.queueDeclare("q", true, false, false, null);
        shop.basicPublish(
                "", "q", new BasicProperties.Builder().messageId("secret").build(), new byte[0]);
        shop.basicPublish(
                "",
                "q",
                new BasicProperties.Builder()
                        .headers(Map.of("x-deliver-in", 3_600_000))
                        .build(),
                new byte[0]);
        shop.queueDeclarePassive("q");
        String ref = broker.api()
                .get("/api/messages/shop?id=secret")
                .json()
                .at("/items/0/ref")
                .asText();

        assertThat(ids("id=secret")).isEqualTo(ids("state=delayed")).isEmpty();
        broker.api().get("/api/messages/%2F/" + ref).reason(404);

        broker.api().delete("/api/vhosts/shop").ok();
        broker.api().put("/api/vhosts/shop", "").ok();
        for (String query : List.of("id=secret", "queue=q", "state=delayed")) {
            assertThat(broker.api().get("/api/messages/shop?" + query).json().get("items"))
                    .isEmpty();
        }
        broker.api().get("/api/messages/shop/" + ref).reason(404);
    }

    @Test
    void aQueueTellsItsOldestItsSlowestAndItsStuckKeys() throws Exception {
        declare("q", Map.of("x-delayed-retry-min", 3_600_000));
        publish("q", "slow", Map.of());
        long slow = take("q", "slow");
        after(details("slow"));
        publish("q", "quick", Map.of());
        ack("q", "quick");
        for (String id : List.of("holder", "second", "third")) {
            publish("q", id, Map.of("x-order-key", "account-7"));
            after(details(id));
        }
        nack("q", "holder", true);
        assertThat(channel().basicGet("q", false)).isNull();
        channel().basicAck(slow, false);
        publish("q", "newest", Map.of());

        JsonNode stuck = broker.api().get("/api/queues/%2F/q/keys").json().get("items");

        assertThat(texts(broker.api().get("/api/queues/%2F/q/oldest").json().get("items"), "message_id"))
                .containsExactly("holder", "second", "third", "newest");
        assertThat(texts(broker.api().get("/api/queues/%2F/q/slowest").json().get("items"), "message_id"))
                .containsExactly("slow", "quick");
        assertThat(List.of(texts(stuck, "key"), texts(stuck, "waiting"), texts(stuck, "holder")))
                .containsExactly(List.of("account-7"), List.of("2"), List.of("retrying"));
    }

    @ParameterizedTest
    @CsvSource({
        "state=lost, state",
        "from=yesterday, from",
        "cursor=x, cursor",
        "cursor=h9999999999999999999, cursor",
        "limit=501, limit",
        "from=2&to=1, to",
        "queu=q, queu"
    })
    void aBadParameterIsNamed(String query, String name) {
        assertThat(broker.api().get("/api/messages/%2F?" + query).reason(400)).startsWith("'" + name + "'");
    }

    /** Waits for the millisecond after a message's publish, and returns it. */
    private static String after(JsonNode page) {
        Instant next = Instant.parse(page.get("published_at").asText()).plusMillis(1);
        Awaitility.await().until(() -> Instant.now().isAfter(next));
        return next.toString();
    }
}
