package dev.waypost.engine.feature.retry;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoisonMessageIsolationTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 9", "4, 3", "5, 0", "20, 5"})
    void aPoisonMessageTakesNoneOfTenPrefetchedWithIt(int limit, String poison) {
        TestClient admin = broker.connect();
        admin.declare("q", table("x-delivery-limit", limit));
        IntStream.range(0, 10).forEach(i -> admin.publish("q", Integer.toString(i)));
        List<String> done = new ArrayList<>();

        for (int attempt = 0; attempt <= limit + 1; attempt++) {
            TestClient worker = broker.connect();
            worker.call(new Request.SetPrefetch(10, false));
            worker.consume("q");
            List<Event.Delivered> batch = worker.take(Event.Delivered.class);
            while (!batch.isEmpty() && batch.stream().map(worker::textOf).noneMatch(poison::equals)) {
                batch.forEach(delivery -> done.add(worker.textOf(delivery)));
                batch.forEach(delivery -> worker.settle(delivery.deliveryTag(), AckType.ACK));
                batch = worker.take(Event.Delivered.class);
            }
            worker.loseConnection();
        }

        assertThat(admin.drain("q.dead")).containsExactly(poison);
        assertThat(done).hasSize(9).doesNotHaveDuplicates();
    }

    @Test
    void aSuspectWaitsOnlySoLongForABusyConnection() {
        makeSuspect();
        TestClient worker = broker.connect();
        worker.declare("other");
        worker.publish("other", "held");
        worker.get("other");

        worker.consume("q");
        assertThat(worker.received()).isEmpty();
        broker.advanceMillis(5000);
        assertThat(worker.received()).containsExactly("suspect");
    }

    @Test
    void settlingASuspectThatWasTouchedFreesItsConnection() {
        makeSuspect();
        TestClient worker = broker.connect();
        worker.publish("q", "next");
        worker.consume("q", table("x-receipts", true));
        Event.Delivered suspect = worker.receive("suspect");

        broker.advanceMillis(10);
        worker.control("touch", table("x-receipt", suspect.message().headers().get("x-receipt")));
        worker.settle(suspect.deliveryTag(), AckType.ACK);

        assertThat(worker.received()).containsExactly("next");
    }

    private void makeSuspect() {
        TestClient victim = broker.connect();
        victim.declare("q", table("x-delivery-limit", 1));
        victim.publish("q", "suspect");
        victim.get("q");
        victim.loseConnection();
    }
}
