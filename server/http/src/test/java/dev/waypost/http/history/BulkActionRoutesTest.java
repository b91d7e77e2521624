package dev.waypost.http.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.waypost.http.fixture.TestApiClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class BulkActionRoutesTest extends HistoryRoutesFixture {
    private static final String RESEND = "/api/messages/%2F/resend";
    private static final Map<String, Object> LATER = Map.of("x-deliver-in", 3_600_000);

    @Test
    void anUnroutableMessageIsCountedAndCanBeResent() throws Exception {
        publish("amq.direct", "nobody", new BasicProperties.Builder().messageId("lost"), new byte[300_000]);
        declare("q", Map.of());

        assertThat(broker.api()
                        .get("/api/exchanges/%2F/amq.direct")
                        .json()
                        .at("/message_stats/unroutable")
                        .asLong())
                .isEqualTo(1);
        JsonNode job =
                runJob(RESEND, Map.of("refs", List.of(details("lost").get("ref").asText()), "queue", "q"));

        GetResponse got = channel().basicGet("q", true);
        assertThat(job.get("done").asLong()).isEqualTo(1);
        assertThat(got.getBody()).hasSize(300_000);
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("nobody");
        assertThat(timeline("lost")).containsExactly("published", "unroutable", "resent", "delivered", "acked");
    }

    @Test
    void aRangeIsResentInOrderToOneQueueAndIsNotDroppedAsDuplicates() throws Exception {
        declare("q", Map.of("x-dedup-window", 3_600_000));
        declare("other", Map.of());
        channel().queueBind("q", "amq.fanout", "");
        channel().queueBind("other", "amq.fanout", "");
        List<String> ids = IntStream.range(0, 600).mapToObj(String::valueOf).toList();
        for (String id : ids) {
            channel()
                    .basicPublish(
                            "amq.fanout",
                            "",
                            new BasicProperties.Builder().messageId(id).build(),
                            new byte[10]);
        }
        assertThat(drain("q")).isEqualTo(ids);
        Map<String, Object> filter = Map.of("from", "2020-01-01T00:00:00Z", "queue", "q");

        JsonNode dry = runJob(RESEND, Map.of("filter", filter, "queue", "q", "dry_run", true));
        assertThat(List.of(dry.get("count").asInt(), dry.get("done").asInt())).containsExactly(600, 0);
        assertThat(drain("q")).isEmpty();

        runJob(RESEND, Map.of("filter", filter, "queue", "q"));
        assertThat(drain("q")).isEqualTo(ids);
        assertThat(queue("other").get("messages").asInt()).isEqualTo(600);
    }

    @Test
    void aConfirmationActsOnItsDryRunsSetOnceAlsoAcrossRestarts() throws Exception {
        declare("q", Map.of());
        publish("nowhere", "counted", Map.of());
        JsonNode dry = runJob(RESEND, Map.of("filter", Map.of("state", "unroutable"), "queue", "q", "dry_run", true));
        String confirm = "/api/jobs/" + dry.get("id").asText() + "/confirm";
        publish("nowhere", "later", Map.of());

        assertThat(broker.user("other", "administrator").post(confirm, "").reason(401))
                .contains("only the user who");
        for (int press = 0; press < 2; press++) {
            broker.restart();
            assertThat(runJob(confirm, "").get("done").asInt()).isOne();
        }

        assertThat(drain("q")).containsExactly("counted");
    }

    @Test
    void aRequestThatIsRepeatedWithItsKeyIsOneJobAlsoAcrossARestart() throws Exception {
        publish("nowhere", "lost", Map.of());
        Map<String, Object> request = Map.of("filter", Map.of("state", "unroutable"), "queue", "q");
        Function<String, TestApiClient.Response> post =
                key -> broker.api().with("Idempotency-Key", key).post(RESEND, request);
        post.apply("too early").reason(404);
        declare("q", Map.of());
        assertThat(post.apply("too early").reason(400)).contains("needs a new key");

        String id = post.apply("first").json().get("id").asText();
        broker.restart();

        Awaitility.await().until(() -> post.apply("first").status() == 200);
        assertThat(post.apply("first").json().get("id").asText()).isEqualTo(id);
        assertThat(drain("q")).containsExactly("lost");
        assertThat(post.apply("second").json().get("id").asText()).isNotEqualTo(id);
    }

    @Test
    void aJobThatARestartInterruptsGoesOn() throws Exception {
        declare("q", Map.of());
        int count = 10_000;
        for (int i = 0; i < count; i++) {
            channel().basicPublish("", "nowhere", null, new byte[0]);
        }
        channel().waitForConfirms(30_000);
        JsonNode dry = runJob(RESEND, Map.of("filter", Map.of("state", "unroutable"), "queue", "q", "dry_run", true));
        String job = "/api/jobs/" + dry.get("id").asText();

        var unused = broker.api().sendAsync("POST", job + "/confirm", "");
        Awaitility.await()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> channel().messageCount("q") > 0);
        broker.restart();

        Awaitility.await()
                .until(() -> broker.api().get(job).json().get("state").asText().equals("done"));
        assertThat(channel().messageCount("q")).isEqualTo(count);
    }

    @Test
    void aResendStopsAtAFullQueueAndPushesNothingOut() throws Exception {
        declare("small", Map.of("x-max-length", 2));
        for (String id : List.of("a", "b", "c")) {
            publish("nowhere", id, Map.of());
        }

        JsonNode job = runJob(RESEND, Map.of("filter", Map.of("state", "unroutable"), "queue", "small"));

        assertThat(job.get("state").asText()).isEqualTo("failed");
        assertThat(job.get("error").asText()).contains("is full");
        assertThat(job.get("done").asInt()).isEqualTo(2);
        assertThat(drain("small")).containsExactly("a", "b");
    }

    @Test
    void deadLettersAreGroupedByErrorAndRedrivenInOrder() throws Exception {
        declare("q", Map.of());
        channel().queueBind("q", "amq.topic", "#");
        for (String id : List.of("a", "b", "c")) {
            publish("amq.topic", "order.paid", new BasicProperties.Builder().messageId(id), new byte[0]);
            failWith("q", "dead", id.equals("b") ? "bad total" : "timeout\n\tat line " + id);
        }

        JsonNode groups = broker.api().get("/api/queues/%2F/q.dead/dead").json().get("groups");
        assertThat(texts(groups, "error")).containsExactly("timeout", "bad total");
        assertThat(texts(groups, "count")).containsExactly("2", "1");
        assertThat(runJob("/api/queues/%2F/q/redrive", Map.of("dry_run", true))
                        .get("count")
                        .asInt())
                .isEqualTo(3);

        runJob("/api/queues/%2F/q.dead/redrive", Map.of("error", "timeout"));
        broker.restart();

        GetResponse first = channel().basicGet("q", true);
        assertThat(first.getEnvelope().getRoutingKey()).isEqualTo("order.paid");
        assertThat(first.getProps().getMessageId()).isEqualTo("a");
        assertThat(first.getProps().getHeaders()).doesNotContainKey("x-error");
        assertThat(drain("q")).containsExactly("c");
        assertThat(timeline("a"))
                .containsExactly(
                        "published", "queued", "delivered", "failed", "dead", "queued", "resent", "delivered", "acked");
        assertThat(ids("state=dead")).containsExactly("b");
        assertThat(queue("q.dead").get("messages_dead").asInt()).isEqualTo(1);

        assertThat(runJob("/api/queues/%2F/q.dead/discard", Map.of("to", "2020-01-01T00:00:00Z"))
                        .get("count")
                        .asInt())
                .isZero();
        assertThat(broker.api().post("/api/queues/%2F/q.dead/discard", "").reason(400))
                .contains("'all' must be true");
        assertThat(stateOf("b")).isEqualTo("dead");
        runJob("/api/queues/%2F/q.dead/discard", Map.of("all", true));
        assertThat(stateOf("b")).isEqualTo("discarded");
        assertThat(drain("q.dead")).isEmpty();
    }

    @Test
    void aDeadLetterThatBlocksItsKeyIsRedrivenToTheKeysHead() throws Exception {
        declare("q", Map.of("x-delivery-limit", 0, "x-order-on-dead", "block"));
        for (String id : List.of("first", "second", "third")) {
            publish("q", id, Map.of("x-order-key", "k"));
        }
        nack("q", "first", true);
        assertThat(drain("q")).isEmpty();
        assertThat(broker.api()
                        .get("/api/queues/%2F/q/keys")
                        .json()
                        .at("/items/0/holder")
                        .asText())
                .isEqualTo("dead");

        runJob("/api/queues/%2F/q.dead/redrive", "");
        broker.restart();

        assertThat(drain("q")).containsExactly("first", "second", "third");
    }

    @Test
    void aDelayedMessageIsCancelledOrReleasedOnceAndAloneThoughOthersShareItsId() throws Exception {
        declare("q", Map.of());
        for (int i = 0; i < 3; i++) {
            publish("q", "same", LATER);
        }
        List<String> refs = texts(search("state=delayed&queue=q").get("items"), "ref");
        assertThat(queue("q").get("messages_delayed").asInt()).isEqualTo(3);

        runJob("/api/messages/%2F/cancel", Map.of("refs", refs.subList(0, 1)));
        runJob("/api/messages/%2F/release", Map.of("refs", refs.subList(1, 2)));
        broker.restart();
        JsonNode again = runJob("/api/messages/%2F/release", Map.of("refs", refs.subList(0, 2)));

        assertThat(List.of(again.get("done").asInt(), again.get("skipped").asInt()))
                .containsExactly(0, 2);
        assertThat(texts(search("id=same").get("items"), "state")).containsExactly("cancelled", "queued", "delayed");
        assertThat(queue("q").get("messages_delayed").asInt()).isEqualTo(1);
        assertThat(drain("q")).containsExactly("same");
    }

    @Test
    void eachActionNeedsThePermissionsOfWhatItStandsFor() throws Exception {
        declare("q", Map.of("x-delivery-limit", 0));
        publish("q", "dead", Map.of());
        nack("q", "dead", true);
        publish("q", "later", LATER);
        Map<String, Object> later =
                Map.of("refs", List.of(details("later").get("ref").asText()));
        TestApiClient reader = broker.user("reader", "management");
        broker.permit("reader", "/", "", "", ".*");
        TestApiClient writer = broker.user("writer", "management");
        broker.permit("writer", "/", "", ".*", "");

        assertThat(reader.post(RESEND, Map.of("filter", Map.of("id", "dead"), "queue", "q"))
                        .reason(401))
                .startsWith("write access to queue 'q'");
        assertThat(reader.post("/api/queues/%2F/q.dead/redrive", "").reason(401))
                .startsWith("write access to queue 'q'");
        assertThat(reader.post("/api/messages/%2F/cancel", later).reason(401))
                .startsWith("write access to exchange 'amq.default'");
        assertThat(writer.post("/api/queues/%2F/q.dead/discard", Map.of("all", true))
                        .reason(401))
                .startsWith("read access to queue 'q.dead'");
        writer.post("/api/messages/%2F/release", later).reason(404);
        JsonNode job = writer.post(RESEND, Map.of("filter", Map.of("id", "dead"), "queue", "q"))
                .json();

        assertThat(job.get("count").asInt()).isZero();
        reader.get("/api/jobs/" + job.get("id").asText()).reason(404);
        assertThat(List.of(stateOf("dead"), stateOf("later"))).containsExactly("dead", "delayed");
    }

    @Test
    void aBadRequestIsNamedAndDoesNothing() throws Exception {
        declare("q", Map.of());
        publish("nowhere", "lost", Map.of());
        String ref = details("lost").get("ref").asText();

        assertThat(broker.api().post(RESEND, Map.of("queue", "q")).reason(400)).contains("'refs' or 'filter'");
        assertThat(broker.api().post(RESEND, Map.of("refs", List.of(ref))).reason(400))
                .contains("'queue'");
        assertThat(broker.api()
                        .post(RESEND, Map.of("filter", Map.of(), "queue", "q"))
                        .reason(400))
                .contains("'filter'");
        assertThat(broker.api()
                        .post(RESEND, Map.of("filter", Map.of("stat", "dead"), "queue", "q"))
                        .reason(400))
                .contains("'filter.stat'");
        assertThat(broker.api()
                        .post(RESEND, Map.of("refs", List.of(ref), "queue", "none"))
                        .reason(404))
                .contains("no queue 'none'");
        assertThat(broker.api()
                        .post(RESEND, Map.of("refs", List.of(ref, "7"), "queue", "q"))
                        .reason(404))
                .contains("ref 7");
        assertThat(broker.api()
                        .post("/api/messages/%2F/cancel", Map.of("filter", Map.of("state", "retrying")))
                        .reason(400))
                .contains("'filter.state'");
        assertThat(broker.api()
                        .post("/api/messages/%2F/cancel", Map.of("filter", Map.of("text", "")))
                        .reason(400))
                .contains("'filter'");
        assertThat(drain("q")).isEmpty();
    }

    @Test
    void aMessageThatComesRoundToItsQueueAgainIsNoDeadLetterThere() throws Exception {
        declare("q", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "wait"));
        declare("wait", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "q", "x-message-ttl", 0));
        declare("q.dead", Map.of());
        publish("q", "again", Map.of());
        nack("q", "again", false);

        assertThat(stateOf("again")).isEqualTo("queued");
        assertThat(broker.api()
                        .post("/api/queues/%2F/q/discard", Map.of("all", true))
                        .reason(400))
                .contains("holds no dead letters");
        assertThat(drain("q")).containsExactly("again");
    }
}
