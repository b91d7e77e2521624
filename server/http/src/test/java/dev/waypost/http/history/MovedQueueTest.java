package dev.waypost.http.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waypost.http.fixture.TestApiClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The queue "q" begins on shard 0. */
class MovedQueueTest extends HistoryRoutesFixture {
    private static final Map<String, Object> NONE = Map.of();
    private static final Map<String, Object> KEYED = Map.of("x-order-key", "k");

    @BeforeEach
    void useThreeShards() {
        broker.settings().shards(3);
    }

    @Test
    void aMessageKeepsItsRefAndItsOneTimelineThereAndBack() throws Exception {
        declare("q", NONE);
        publish("q", "failed", NONE);
        publish("q", "fresh", NONE);
        nack("q", "failed", true);
        List<String> refs = texts(search("").get("items"), "ref");

        for (int shard : List.of(1, 2, 0)) {
            move(shard);
            assertThat(texts(search("state=queued").get("items"), "ref")).containsExactlyInAnyOrderElementsOf(refs);
            assertThat(queue("q").get("messages_ready").asInt()).isEqualTo(2);
        }
        ack("q", "failed");
        ack("q", "fresh");

        assertThat(timeline("fresh")).containsExactly("published", "queued", "delivered", "acked");
        assertThat(timeline("failed"))
                .containsExactly("published", "queued", "delivered", "failed", "delivered", "acked");
        assertThat(ids("state=queued")).isEmpty();
    }

    @Test
    void aDeliveryHoldsItsKeyAndTheNextMoveUntilItIsAcked() throws Exception {
        declare("q", NONE);
        publish("q", "first", KEYED);
        publish("q", "second", KEYED);
        long held = take("q", "first");
        assertThat(channel().basicGet("q", false)).isNull();

        requestMove(1).ok();
        await().until(() -> queue("q").at("/move/phase").asText().equals("settling"));

        assertThat(channel().basicGet("q", false)).isNull();
        assertThat(queue("q").get("messages").asInt()).isEqualTo(2);
        assertThat(stateOf("first")).isEqualTo("unacked");
        assertThat(timeline("second")).containsExactly("published", "queued", "blocked");
        assertThat(broker.api().get("/api/cluster").json().at("/moves/0/name").asText())
                .isEqualTo("q");
        assertThat(requestMove(2).reason(400)).contains("once its consumers have acked");

        channel().basicAck(held, false);
        await().until(() -> queue("q").get("move").isNull());
        ack("q", "second");
    }

    @Test
    void deadLettersMoveAlongAndAreRedrivenAfterARestart() throws Exception {
        declare("q", Map.of("x-delivery-limit", 0, "x-dedup-window", 3_600_000));
        publish("q", "m", NONE);
        nack("q", "m", true);
        await().until(() -> queue("q").at("/dead_queue/messages").asInt() == 1);

        move(2);
        broker.restart();
        publish("q", "m", NONE);

        assertThat(queue("q").get("messages").asInt())
                .as("the id is remembered")
                .isZero();
        assertThat(queue("q.dead").get("shard").asInt()).isEqualTo(2);
        assertThat(ids("state=dead")).containsExactly("m");
        assertThat(runJob("/api/queues/%2F/q.dead/redrive", NONE).get("done").asInt())
                .isEqualTo(1);
        assertThat(drain("q")).containsExactly("m");
    }

    @Test
    void aPurgeOnTheNewShardShowsInTheTimeline() throws Exception {
        declare("q", NONE);
        publish("q", "m", NONE);
        move(1);

        channel().queuePurge("q");

        assertThat(timeline("m")).containsExactly("published", "queued", "discarded");
    }

    @Test
    void aLargeMessageThatHasMovedIsResentOnce() throws Exception {
        declare("q", NONE);
        declare("again", NONE);
        publish("", "q", new BasicProperties.Builder().messageId("m"), new byte[300_000]);
        move(2);

        JsonNode job =
                runJob("/api/messages/%2F/resend", Map.of("filter", Map.of("state", "queued"), "queue", "again"));

        assertThat(job.get("done").asInt()).isEqualTo(1);
        assertThat(channel().basicGet("again", true).getBody()).hasSize(300_000);
        assertThat(channel().basicGet("q", true).getBody()).hasSize(300_000);
    }

    @Test
    void aMoveThatCannotBeMadeIsRefusedWithItsCause() throws Exception {
        assertThat(requestMove(1).status()).isEqualTo(404);
        channel().queueDeclare("q", false, true, false, null);

        assertThat(requestMove(3).reason(400)).contains("no shard 3");
        assertThat(requestMove(1).reason(400)).contains("exclusive");
    }

    private void move(int shard) {
        requestMove(shard).ok();
        await().until(() -> broker.api().get("/api/cluster").json().get("moves").isEmpty());
        assertThat(queue("q").get("shard").asInt()).isEqualTo(shard);
    }

    private TestApiClient.Response requestMove(int shard) {
        return broker.api().post("/api/queues/%2F/q/move", Map.of("shard", shard));
    }
}
