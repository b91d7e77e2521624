package dev.waypost.engine.feature.retry;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AbandonedDeliveryTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    @ParameterizedTest
    @ValueSource(strings = {"close connection", "close channel", "channel error", "recover"})
    void aMessageThatAWorkerAlwaysGivesUpOnReachesItsLimit(String ending) {
        client.declare("q", table("x-delivery-limit", 3));
        client.publish("q", "poison");

        int deliveries = 0;
        for (; deliveries < 30 && client.queuedCount("q") > 0; deliveries++) {
            TestClient worker = worker(table());
            worker.get("q");
            switch (ending) {
                case "close connection" -> worker.disconnect();
                case "close channel" -> worker.call(new Request.CloseChannel());
                case "channel error" -> worker.refusalOf(new Request.InspectQueue("missing"));
                default -> worker.call(new Request.Recover());
            }
        }

        assertThat(deliveries).isEqualTo(4);
        assertThat(client.drain("q.dead")).containsExactly("poison");
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 3", "2, 9, 3", "3, 4, 4", "20, 5, 21"})
    void messagesPrefetchedBesideAPoisonMessageLoseNoAttempt(int limit, String poison, int expectedAttempts) {
        fill(limit, 12);
        List<Event.Delivered> done = new ArrayList<>();

        int attempts = 0;
        while (client.queuedCount("q") > 0 && attempts < 30) {
            TestClient worker = consumer();
            attempts += workUntil(poison, worker, done) ? 1 : 0;
            worker.disconnect();
        }

        assertThat(attempts).isEqualTo(expectedAttempts);
        assertThat(client.drain("q.dead")).containsExactly(poison);
        assertThat(done).hasSize(11).allMatch(AbandonedDeliveryTest::neverFailed);
    }

    @Test
    void aRollingDeploymentCostsNoMessageAnAttempt() {
        fill(0, 30);

        for (int i = 0; i < 30; i++) {
            TestClient worker = consumer();
            Event.Delivered first = worker.take(Event.Delivered.class).get(0);
            assertThat(first)
                    .matches(AbandonedDeliveryTest::neverFailed)
                    .extracting(worker::textOf)
                    .isEqualTo(Integer.toString(i));
            worker.settle(first.deliveryTag(), AckType.ACK);
            worker.disconnect();
        }
    }

    @Test
    void theFirstAbandonmentIsRememberedOverARestart() {
        fill(0, 1);
        consumer().disconnect();
        broker.restart();

        consumer().disconnect();

        assertThat(broker.connect().drain("q.dead")).containsExactly("0");
    }

    @Test
    void anInspectorAndTheBrokersOwnClientsCanLookAsOftenAsTheyLike() {
        fill(0, 1);

        for (int i = 0; i < 3; i++) {
            for (TestClient looking : List.of(worker(table(ConnectionOrigin.INSPECTOR, true)), broker.connect())) {
                looking.get("q");
                looking.disconnect();
            }
        }

        assertThat(client.drain("q")).containsExactly("0");
    }

    /** Acks in order. Returns whether it stopped at the poison. */
    private static boolean workUntil(String poison, TestClient worker, List<Event.Delivered> done) {
        List<Event.Delivered> batch = worker.take(Event.Delivered.class);
        for (Event.Delivered delivery : batch) {
            if (worker.textOf(delivery).equals(poison)) {
                return true;
            }
            done.add(delivery);
            worker.settle(delivery.deliveryTag(), AckType.ACK);
        }
        return !batch.isEmpty() && workUntil(poison, worker, done);
    }

    private void fill(int limit, int count) {
        client.declare("q", table("x-delivery-limit", limit));
        IntStream.range(0, count).forEach(i -> client.publish("q", Integer.toString(i)));
    }

    private TestClient consumer() {
        TestClient worker = worker(table());
        worker.call(new Request.SetPrefetch(10, false));
        worker.consume("q");
        return worker;
    }

    private TestClient worker(FieldTable properties) {
        ConnectionOrigin socket =
                new ConnectionOrigin("AMQP 0-9-1", "127.0.0.1", 1, "127.0.0.1", 2, false, "PLAIN", 0, properties);
        return broker.connect(new Request.Connect("guest", SimulatedEngine.HOST, true, socket, true));
    }

    private static boolean neverFailed(Event.Delivered delivery) {
        return delivery.message().headers().get("x-delivery-count") == null;
    }
}
