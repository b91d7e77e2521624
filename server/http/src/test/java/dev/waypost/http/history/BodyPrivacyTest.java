package dev.waypost.http.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.http.fixture.TestApiClient;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who can read a message's body, through each route of history that exposes one. */
class BodyPrivacyTest extends HistoryRoutesFixture {
    private static final String MESSAGES = "/api/messages/%2F";
    private static final String POLICY = "/api/policies/%2F/private";

    @BeforeEach
    void declareTheQueueThatCopiesGoTo() throws Exception {
        declare("loot", Map.of());
    }

    @Test
    void theBodyOfAMessageThatHasLeftItsQueueNeedsTheTag() throws Exception {
        declare("orders", Map.of());
        publish("orders", "gone", Map.of());
        publish("orders", "waiting", Map.of());
        publish("nowhere", "unroutable", Map.of());
        ack("orders", "gone");
        TestApiClient plain = reader("plain", "management,monitoring,policymaker");

        assertWithheld(plain, "gone", "the tag 'history'");
        assertWithheld(plain, "unroutable", "the tag 'history'");
        assertThat(plain.get("/api/queues/%2F/orders/slowest").text())
                .contains("gone")
                .doesNotContain("body of gone");
        assertReadable(plain, "waiting");
        assertReadable(reader("tagged", "management,history"), "gone");
        assertReadable(broker.api(), "unroutable");
    }

    @Test
    void aCopyThatWaitsInAQueueThatTheUserMayNotReadOpensNoBody() throws Exception {
        declare("mine", Map.of());
        declare("theirs", Map.of());
        publish("mine", "m", Map.of("CC", List.of("theirs")));
        ack("mine", "m");
        TestApiClient user = broker.user("narrow", "management");
        broker.permit("narrow", "/", "", ".*", "^(mine|loot)$");

        assertWithheld(user, "m", "the tag 'history'");
    }

    @Test
    void anExclusiveQueuesBodiesAreWithheldFromEveryoneEvenAfterItHasGone() throws Exception {
        Channel owner = broker.channel();
        String queue = owner.queueDeclare().getQueue();
        publish(queue, "taken", Map.of());
        publish(queue, "waiting", Map.of());
        publish(queue, "delayed", Map.of("x-deliver-in", 3_600_000));
        owner.basicGet(queue, true);

        for (String id : List.of("taken", "waiting", "delayed")) {
            assertWithheld(broker.api(), id, "exclusive");
        }
        assertThat(broker.api().get("/api/queues/%2F/" + queue + "/oldest").text())
                .contains("waiting")
                .doesNotContain("body of waiting");
        Map<String, Object> peek = Map.of("count", 1, "ackmode", "ack_requeue_true", "encoding", "auto");
        assertThat(broker.api().post("/api/queues/%2F/" + queue + "/get", peek).text())
                .contains("exclusive")
                .doesNotContain("body of");
        assertThat(broker.api()
                        .post("/api/gateway/%2F/queues/" + queue + "/pull", "")
                        .status())
                .isBetween(400, 499);

        broker.restart();
        publish(queue, "late", Map.of());
        for (String id : List.of("taken", "waiting", "delayed", "late")) {
            assertWithheld(broker.api(), id, "exclusive");
        }
    }

    @Test
    void deadLettersCannotBeTakenOutOfAnExclusiveQueue() throws Exception {
        String queue = broker.channel().queueDeclare().getQueue();
        declare("work", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queue));
        publish("work", "m", Map.of());
        nack("work", "m", false);

        for (String action : List.of("/redrive", "/discard")) {
            assertThat(broker.api()
                            .post("/api/queues/%2F/" + queue + action, Map.of("all", true))
                            .reason(401))
                    .contains("exclusive");
        }
    }

    @Test
    void eventsShowsTheTimelineWithoutTheBodyAndNoneShowsNothing() throws Exception {
        for (String level : List.of("events", "none")) {
            declare(level, Map.of("x-history", level));
            publish(level, level + "-gone", Map.of());
            publish(level, level + "-waiting", Map.of());
        }
        String ref = details("none-gone").get("ref").asText();
        ack("events", "events-gone");
        ack("none", "none-gone");

        assertThat(timeline("events-gone")).containsExactly("published", "queued", "delivered", "acked");
        assertWithheld(broker.api(), "events-gone", "x-history");
        assertThat(ids("queue=none")).containsExactly("none-waiting");
        assertThat(broker.api().get(MESSAGES + "/" + ref + "/body").status()).isEqualTo(404);
        assertReadable(broker.api(), "events-waiting");
        assertReadable(broker.api(), "none-waiting");

        channel().queueDelete("events");
        channel().queueDelete("none");
        assertWithheld(broker.api(), "events-gone", "x-history");
        assertThat(ids("queue=none")).isEmpty();
    }

    @Test
    void whatAPolicyHasCoveredStaysHiddenWhenThePolicyGoes() throws Exception {
        declare("cards", Map.of());
        consume("cards", "before");
        broker.api()
                .put(POLICY, Map.of("pattern", "^cards$", "definition", Map.of("history", "events")))
                .ok();
        consume("cards", "during");
        broker.restart();
        assertWithheld(broker.api(), "during", "x-history");

        broker.api().delete(POLICY).ok();
        consume("cards", "after");
        broker.restart();

        assertWithheld(broker.api(), "before", "x-history");
        assertWithheld(broker.api(), "during", "x-history");
        assertReadable(broker.api(), "after");
    }

    @Test
    void aDeadLetterKeepsTheLevelOfTheQueueThatItDiedIn() throws Exception {
        declare("failed", Map.of());
        declare(
                "cards",
                Map.of("x-history", "events", "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "failed"));
        publish("cards", "m", Map.of());
        nack("cards", "m", false);
        assertThat(details("m").get("body").asText()).isEqualTo("body of m");

        ack("failed", "m");

        assertWithheld(broker.api(), "m", "x-history");
    }

    @Test
    void theBodiesOfAnOrdinaryQueueOutliveIt() throws Exception {
        declare("orders", Map.of());
        consume("orders", "m");
        channel().queueDelete("orders");

        assertReadable(broker.api(), "m");
    }

    @Test
    void aWrongLevelIsRefusedByName() {
        assertThat(broker.api()
                        .put("/api/queues/%2F/q", Map.of("arguments", Map.of("x-history", "off")))
                        .reason(400))
                .contains("x-history", "events, full, none");
        assertThat(broker.api()
                        .put(POLICY, Map.of("pattern", "q", "definition", Map.of("history", "off")))
                        .reason(400))
                .contains("'history'");
    }

    private void consume(String queue, String id) throws Exception {
        publish(queue, id, Map.of());
        ack(queue, id);
    }

    private TestApiClient reader(String name, String tags) {
        TestApiClient user = broker.user(name, tags);
        broker.permit(name, "/", "", ".*", ".*");
        return user;
    }

    private void assertReadable(TestApiClient user, String id) throws Exception {
        assertThat(waysToTheBody(user, id))
                .containsExactly("search", "page", "download", "text", "resend", "resend by text");
    }

    private void assertWithheld(TestApiClient user, String id, String why) throws Exception {
        assertThat(waysToTheBody(user, id)).isEmpty();
        assertThat(user.get(MESSAGES + "?id=" + id)
                        .json()
                        .at("/items/0/body_withheld")
                        .asText())
                .contains(why);
    }

    private List<String> waysToTheBody(TestApiClient user, String id) throws Exception {
        String body = "body of " + id;
        TestApiClient.Response found = user.get(MESSAGES + "?id=" + id);
        String ref = found.json().requiredAt("/items/0/ref").asText();
        Map<String, Boolean> ways = new LinkedHashMap<>();
        ways.put("search", found.text().contains(body));
        ways.put("page", user.get(MESSAGES + "/" + ref).ok().text().contains(body));
        ways.put("download", user.get(MESSAGES + "/" + ref + "/body").text().contains(body));
        ways.put(
                "text",
                !user.get(MESSAGES + "?text=body&id=" + id).json().get("items").isEmpty());
        ways.put("resend", resends(user, Map.of("queue", "loot", "refs", List.of(ref))));
        ways.put("resend by text", resends(user, Map.of("queue", "loot", "filter", Map.of("text", body))));
        return ways.keySet().stream().filter(ways::get).toList();
    }

    private boolean resends(TestApiClient user, Map<String, Object> request) throws Exception {
        TestApiClient.Response response = user.post(MESSAGES + "/resend", request);
        if (response.status() == 202) {
            Awaitility.await()
                    .until(() -> !user.get(response.header("Location")).text().contains("running"));
        }
        return !drain("loot").isEmpty();
    }
}
