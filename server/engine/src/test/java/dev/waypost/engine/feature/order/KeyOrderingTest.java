package dev.waypost.engine.feature.order;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyOrderingTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @ParameterizedTest
    @EnumSource(names = {"ACK", "REJECT_REQUEUE"})
    void aKeyWaitsThroughABackOffAndNewConsumersUntilItsMessageIsAckedOrDead(AckType last) {
        client.declare("q", table("x-delayed-retry-min", 2000, "x-delivery-limit", 1));
        TestClient first = consumer();
        TestClient second = consumer();
        publish("A1", "A2", "B1");
        first.settle(first.receive("A1").deliveryTag(), AckType.REJECT_REQUEUE);
        TestClient third = consumer();
        second.settle(second.receive("B1").deliveryTag(), AckType.ACK);

        broker.advanceMillis(2000);
        assertThat(List.of(first, second, third)).flatMap(TestClient::received).isEmpty();
        first.disconnect();
        broker.advanceMillis(1);
        Event.Delivered again = second.receive("A1");
        assertThat(third.received()).isEmpty();

        second.settle(again.deliveryTag(), last);
        assertThat(List.of(second, third)).flatMap(TestClient::received).containsExactly("A2");
    }

    @Test
    void keyedMessagesIgnorePriority() {
        client.declare("q", table("x-max-priority", 9));
        publish("A1");
        for (Message message : List.of(keyed("A2"), message("", "q", "urgent", table()))) {
            client.publish(message.with(message.properties().withPriority(9)));
        }

        assertThat(client.drain("q")).containsExactly("urgent", "A1", "A2");
    }

    @Test
    void aMessageExpiresOnTimeBehindItsKeyAndTheNextTakesItsTurn() {
        client.declare("q");
        TestClient worker = consumer();
        publish("A1");
        client.publish(keyed("A2").with(keyed("A2").properties().with(MessageProperty.EXPIRATION, "100")));
        publish("A3");

        broker.advanceMillis(100);

        assertThat(client.queuedCount("q")).isOne();
        assertThat(ackOneByOne(worker)).containsExactly("A1", "A3");
    }

    @Test
    void aGetSkipsTheKeysOfUnackedMessages() {
        client.declare("q");
        publish("A1", "A2", "B1");

        Event.Got first = client.get("q");
        assertThat(client.textOf(client.get("q"))).isEqualTo("B1");
        assertThat(client.call(new Request.Get("q", false))).isEqualTo(new Event.NothingToGet());
        client.settle(first.deliveryTag(), AckType.ACK);
        assertThat(client.textOf(client.get("q"))).isEqualTo("A2");
    }

    @Test
    void aPurgeDropsWhatWaitsAndLeavesTheKeyWithTheUnackedMessage() {
        client.declare("q", table("x-delayed-retry-min", 1000));
        TestClient worker = consumer();
        publish("B1", "B2");
        worker.settle(worker.receive("B1").deliveryTag(), AckType.NACK_REQUEUE);
        publish("A1", "A2");
        Event.Delivered out = worker.receive("A1");

        assertThat(client.call(new Request.PurgeQueue("q"))).isEqualTo(new Event.Removed(3));
        publish("A3", "B3");

        worker.settle(worker.receive("B3").deliveryTag(), AckType.ACK);
        worker.settle(out.deliveryTag(), AckType.ACK);
        broker.advanceMillis(2000);
        assertThat(worker.received()).containsExactly("A3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ack", "purge", "delete"})
    void aBlockingDeadLetterHoldsItsKeyThroughARestartUntilItIsRemoved(String removal) {
        client.declare("q", table("x-delivery-limit", 0, "x-order-on-dead", "block"));
        publish("A1", "A2", "B1");
        client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);
        broker.restart();
        client = broker.connect();
        TestClient worker = consumer();
        worker.receive("B1");

        switch (removal) {
            case "ack" -> client.settle(client.get("q.dead").deliveryTag(), AckType.ACK);
            case "purge" -> client.call(new Request.PurgeQueue("q.dead"));
            default -> client.call(new Request.DeleteQueue("q.dead", false, false));
        }

        assertThat(worker.received()).containsExactly("A2");
    }

    @ParameterizedTest(name = "crash: {0}")
    @ValueSource(booleans = {false, true})
    void aLongListBehindAStuckKeyHoldsUpNoOtherAndKeepsItsOrder(boolean crash) {
        client.declare("q");
        TestClient stuck = consumer();
        List<String> bodies = IntStream.range(0, 1500).mapToObj(i -> "A" + i).toList();
        bodies.forEach(this::publish);
        stuck.receive("A0");
        publish("B1");
        stuck.settle(stuck.receive("B1").deliveryTag(), AckType.ACK);
        publish("A-last");

        if (crash) {
            broker.crash();
        } else {
            broker.restart();
        }

        assertThat(ackOneByOne(consumer()))
                .startsWith(bodies.toArray(String[]::new))
                .endsWith("A-last")
                .hasSize(1501);
    }

    @Test
    void messagesBehindAStuckKeyStayWithinTheQueuesLength() {
        client.declare("q", table("x-max-length", 2));
        TestClient worker = consumer();

        publish("A1", "A2", "A3", "A4", "A5", "B1");

        assertThat(worker.received()).containsExactly("A1", "B1");
        assertThat(client.queuedCount("q")).isEqualTo(2);
    }

    @Test
    void atTheLimitOfKeysANewKeyWaitsForOneToBeFreed() {
        int limit = 2001;
        broker.restartWith(EngineLimitsBuilder.of(1 << 20, 10_000, 100, 1000, limit, 100, 100));
        client = broker.connect();
        client.declare("q");
        TestClient worker = consumer();
        for (int key = 0; key <= limit; key++) {
            client.publish("q", Integer.toString(key), table("x-order-key", key));
        }

        assertThat(worker.received()).hasSize(limit);
        worker.settle(1, AckType.ACK);
        assertThat(worker.received()).containsExactly(Integer.toString(limit));
    }

    private TestClient consumer() {
        TestClient consumer = broker.connect();
        consumer.consume("q");
        return consumer;
    }

    private void publish(String... bodies) {
        Arrays.stream(bodies).map(KeyOrderingTest::keyed).forEach(client::publish);
    }

    /** The key is the body's first letter. */
    private static Message keyed(String body) {
        return message("", "q", body, table("x-order-key", body.substring(0, 1)));
    }

    private static List<String> ackOneByOne(TestClient worker) {
        List<String> bodies = new ArrayList<>();
        for (var out = worker.take(Event.Delivered.class); !out.isEmpty(); out = worker.take(Event.Delivered.class)) {
            assertThat(out).hasSize(1);
            bodies.add(worker.textOf(out.get(0)));
            worker.settle(out.get(0).deliveryTag(), AckType.ACK);
        }
        return bodies;
    }
}
