package dev.waypost.http.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queues a, b and c are on shards 0, 1 and 2. */
class ShardedHistoryTest extends HistoryRoutesFixture {
    private static final Map<String, Object> NONE = Map.of();
    private static final Map<String, Object> EVERYTHING = Map.of("from", "2020-01-01T00:00:00Z");

    @BeforeEach
    void declareAQueueOnEachShard() throws Exception {
        broker.settings().shards(3);
        for (String name : List.of("a", "b", "c")) {
            declare(name, Map.of("x-shard-group", name));
            channel().queueBind(name, "amq.fanout", "");
        }
        assertThat(texts(broker.api().get("/api/queues").json(), "shard")).containsExactly("0", "1", "2");
    }

    @Test
    void aPublishToSeveralShardsIsOneMessageWithOneTimeline() throws Exception {
        fanOut("m", 300_000);
        ack("b", "m");

        JsonNode message = details("m");

        assertThat(message.get("queues")
                        .valueStream()
                        .map(each -> each.get("name").asText() + " "
                                + each.get("state").asText()))
                .containsExactlyInAnyOrder("a queued", "b acked", "c queued");
        assertThat(timeline("m"))
                .containsExactlyInAnyOrder("published", "queued", "queued", "queued", "delivered", "acked")
                .startsWith("published")
                .endsWith("acked");
        assertThat(broker.api()
                        .get("/api/messages/%2F/" + message.get("ref").asText() + "/body")
                        .bytes())
                .hasSize(300_000);
        for (String query : List.of("", "state=queued", "state=acked", "queue=c", "exchange=amq.fanout")) {
            assertThat(texts(search(query).get("items"), "ref"))
                    .as(query)
                    .containsExactly(message.get("ref").asText());
        }
        assertThat(broker.api()
                        .get("/api/exchanges/%2F/amq.fanout")
                        .json()
                        .at("/message_stats/publish_in")
                        .asInt())
                .isEqualTo(1);
    }

    @Test
    void anExclusiveQueueOnAnotherShardDoesNotHideWhatAnOrdinaryOneHasHad() throws Exception {
        channel().queueBind(channel().queueDeclare().getQueue(), "amq.fanout", "");
        fanOut("m", 10);
        for (String queue : List.of("a", "b", "c")) {
            ack(queue, "m");
        }

        assertThat(details("m").get("body_withheld").isNull()).isTrue();
    }

    @Test
    void pagesOfASearchHaveEachMessageOnceAndTheNewestFirst() throws Exception {
        List<String> newestFirst = new ArrayList<>(publishInTurn(20));
        Collections.reverse(newestFirst);

        List<String> found = new ArrayList<>();
        for (JsonNode page = search("limit=3");
                ;
                page = search("limit=3&cursor=" + page.get("next").asText())) {
            found.addAll(texts(page.get("items"), "message_id"));
            if (page.get("next").isNull()) {
                break;
            }
        }

        assertThat(found).isEqualTo(newestFirst);
    }

    @Test
    void aResendTakesEachMessageOnceFromAllShardsAndTheOldestFirst() throws Exception {
        List<String> ids = publishInTurn(12);
        declare("again", Map.of("x-shard-group", "c"));
        JsonNode dry =
                runJob("/api/messages/%2F/resend", Map.of("filter", EVERYTHING, "queue", "again", "dry_run", true));
        publish("b", "later", NONE);
        broker.restart();

        JsonNode job = runJob("/api/jobs/" + dry.get("id").asText() + "/confirm", "");

        assertThat(job.get("done").asInt()).isEqualTo(12);
        assertThat(drain("again")).isEqualTo(ids);
        assertThat(timeline("1")).containsExactly("published", "queued", "resent", "delivered", "acked");
    }

    @Test
    void aDeadLetterIsFollowedToAnotherShardAndBack() throws Exception {
        declare("work", Map.of("x-shard-group", "c", "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "b"));
        publish("work", "m", NONE);
        nack("work", "m", false);
        await().until(() -> queue("b").get("messages_dead").asInt() == 1);
        assertThat(ids("state=dead")).containsExactly("m");

        assertThat(runJob("/api/queues/%2F/b/redrive", NONE).get("done").asInt())
                .isEqualTo(1);
        ack("work", "m");

        assertThat(timeline("m"))
                .containsExactly(
                        "published", "queued", "delivered", "failed", "dead", "queued", "resent", "delivered", "acked");
        assertThat(stateOf("m")).isEqualTo("acked");
    }

    @Test
    void delayedMessagesAreCountedForEachQueueAndReleasedOnEveryShard() throws Exception {
        Map<String, Object> inAnHour = Map.of("x-deliver-in", 3_600_000);
        publish("amq.fanout", "", new BasicProperties.Builder().messageId("all").headers(inAnHour), new byte[0]);
        publish("c", "one", inAnHour);
        assertThat(texts(broker.api().get("/api/queues").json(), "messages_delayed"))
                .containsExactly("1", "1", "2");
        assertThat(queue("c").get("messages_delayed").asInt()).isEqualTo(2);

        assertThat(runJob("/api/messages/%2F/release", Map.of("filter", EVERYTHING))
                        .get("done")
                        .asInt())
                .isEqualTo(2);

        assertThat(drain("b")).containsExactly("all");
        assertThat(drain("c")).containsExactlyInAnyOrder("all", "one");
    }

    @Test
    void aRefOfNoShardIsNotFound() {
        for (String ref : List.of("2000000000000000000", "9223372036854775807", "9999999999999999999")) {
            assertThat(broker.api().get("/api/messages/%2F/" + ref).status()).isEqualTo(404);
        }
    }

    /** To each queue, and then to all. No two have the same time. */
    private List<String> publishInTurn(int count) throws Exception {
        List<String> ids = IntStream.range(0, count).mapToObj(String::valueOf).toList();
        for (int i = 0; i < count; i++) {
            broker.running().testControl().advanceClock(10);
            if (i % 4 == 3) {
                fanOut(ids.get(i), 10);
            } else {
                publish(List.of("a", "b", "c").get(i % 4), ids.get(i), NONE);
            }
        }
        return ids;
    }

    private void fanOut(String id, int bodyBytes) throws Exception {
        publish("amq.fanout", "", new BasicProperties.Builder().messageId(id), new byte[bodyBytes]);
    }
}
