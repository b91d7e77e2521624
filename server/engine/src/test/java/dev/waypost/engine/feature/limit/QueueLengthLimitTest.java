package dev.waypost.engine.feature.limit;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueLengthLimitTest {
    private static final int BACKLOG = 3000;

    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void dropHeadDropsInOrderOfAgeWhetherOrNotMessagesWaitForTheirKeys(long seed) {
        int limit = 300;
        RandomGenerator random = new SplittableRandom(seed);
        client.declare("dropped");
        client.declare(
                "q",
                table("x-max-length", limit, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dropped"));
        int keys = 1 << (2 * seed - 2);
        TestClient stuck = broker.connect();
        stuck.consume("q");
        IntStream.range(0, keys).forEach(key -> client.publish("q", "holder", table("x-order-key", key)));
        List<String> sent = IntStream.range(0, 1000).mapToObj(Integer::toString).toList();

        for (String body : sent) {
            client.publish("q", body, table("x-order-key", random.nextInt(1 + random.nextInt(keys))));
        }

        assertThat(stuck.received()).hasSize(keys).containsOnly("holder");
        assertThat(client.queuedCount("q")).isEqualTo(limit);
        assertThat(client.drain("dropped")).isEqualTo(sent.subList(0, sent.size() - limit));
    }

    @Test
    void aStuckKeyLosesItsOldestMessagesAndThoseOfOtherKeysStay() {
        client.declare("q", table("x-max-length", 3));
        List.of("A1", "A2", "A3").forEach(body -> client.publish("q", body, table("x-order-key", "A")));
        long stuck = client.get("q").deliveryTag();
        client.call(new Request.Get("q", true), Event.NothingToGet.class);

        client.publish("q", "B1", table("x-order-key", "B"));
        client.publish("q", "plain");
        client.settle(stuck, AckType.ACK);

        assertThat(client.drain("q")).containsExactly("A3", "B1", "plain");
    }

    @ParameterizedTest
    @CsvSource({"x-max-length, 2", "x-max-length-bytes, 8"})
    void messagesThatWaitForARetryPushNoYoungerOneOutAndAreTheFirstToGoAfterIt(String limit, int value) {
        client.declare("q", table(limit, value, "x-delayed-retry-min", 1000));
        for (String body : List.of("old1", "old2")) {
            client.publish("q", body);
            client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);
        }
        broker.restart();
        client = broker.connect();

        client.publish("q", "new1");
        assertThat(client.queuedCount("q")).isEqualTo(3);
        broker.advanceMillis(1001);

        assertThat(client.drain("q")).containsExactly("old2", "new1");
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void whatExpiredDuringAStopDoesNotGetTheFirstPublishRejected(boolean behindALiveOne, boolean inTransaction) {
        declareFull("reject-publish", behindALiveOne);
        Request publish = new Request.Publish(message("", "q", "x".repeat(BACKLOG - 100), table()), false);

        startLateWith(
                inTransaction
                        ? List.of(new Request.SelectTransactions(), publish, new Request.Commit())
                        : List.of(publish));

        assertThat(client.queuedCount("q")).isEqualTo(behindALiveOne ? 2 : 1);
    }

    @Test
    void whatExpiredDuringAStopDoesNotPushALiveMessageOut() {
        declareFull("drop-head", true);
        String large = "x".repeat(BACKLOG - 100);

        startLateWith(List.of(new Request.Publish(message("", "q", large, table()), false)));

        assertThat(client.drain("q")).containsExactly("L", large);
    }

    /** Fills the queue with messages of one byte that expire within a minute. */
    private void declareFull(String overflow, boolean behindALiveOne) {
        client.declare("q", table("x-max-length-bytes", BACKLOG, "x-overflow", overflow));
        if (behindALiveOne) {
            client.publish("q", "L");
        }
        Message expiring =
                Message.of("", "q", MessageProperties.NONE.with(MessageProperty.EXPIRATION, "30000"), new byte[1]);
        IntStream.range(1, BACKLOG).forEach(unused -> client.publish(expiring));
    }

    /** The requests are there for the broker's first round. */
    private void startLateWith(List<Request> requests) {
        broker.stop();
        broker.setClock(broker.nowMillis() + 60_000);
        broker.start();
        client = broker.connectSending(requests);
    }
}
