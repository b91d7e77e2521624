package dev.waypost.engine.dispatch;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Request.Verdict;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeoutsTest {
    private final TestBroker broker = TestBroker.started();
    private final TestClient first = broker.connect();
    private final TestClient second = broker.connect();

    @Test
    void deliveryResumesAfterBothSingleActiveConsumersTimeOutAndTheirNeighboursNeverNotice() {
        first.declare("q", table("x-single-active-consumer", true, "x-consumer-timeout", 1000));
        first.declare("other");
        List<TestClient> both = List.of(first, second);
        for (TestClient client : both) {
            client.consume("other");
            client.consume("q");
        }
        for (TestClient client : both) {
            client.publish("other", "neighbour");
        }
        List<Event.Delivered> neighbours = List.of(first.receive("neighbour"), second.receive("neighbour"));
        first.publish("q", "m");

        for (TestClient client : both) {
            client.receive("m");
            broker.advanceMillis(1001);
            assertThat(client.take(Event.ConsumerCancelled.class)).containsExactly(new Event.ConsumerCancelled("q"));
        }
        both.forEach(client -> client.consume("q"));

        first.settle(first.receive("m").deliveryTag(), Verdict.ACK);
        first.settle(neighbours.get(0).deliveryTag(), Verdict.ACK);
        second.settle(neighbours.get(1).deliveryTag(), Verdict.ACK);
        both.forEach(client -> client.publish("other", "later"));
        assertThat(both).flatMap(TestClient::received).containsExactly("later", "later");
    }

    @Test
    void theDefaultIsHalfAnHourAndALateAckDoesNothing() {
        first.declare("q");
        first.publish("q", "m");
        first.consume("q");
        long tag = first.receive("m").deliveryTag();

        broker.advance(Duration.ofMinutes(30).minusMillis(1));
        assertThat(first.queuedCount("q")).isZero();
        broker.advanceMillis(2);
        first.settle(tag, Verdict.ACK);

        assertThat(first.drain("q")).containsExactly("m");
    }

    @Test
    void aConsumersOwnTimeoutReturnsAllThatItHoldsAndBlamesOnlyTheOverdue() {
        first.declare("q", table("x-consumer-timeout", 60_000, "x-delivery-limit", 0));
        first.consume("q", table("x-consumer-timeout", 1000));
        first.publish("q", "overdue");
        broker.advanceMillis(500);
        first.publish("q", "recent");

        broker.advanceMillis(501);

        assertThat(first.drain("q.dead")).containsExactly("overdue");
        assertThat(first.drain("q")).containsExactly("recent");
    }

    @ParameterizedTest
    @CsvSource({"ack, next", "close, held next", "timeout, held next"})
    void theStandbyStartsOnlyWhenTheFormerConsumerHoldsNothing(String end, String expected) {
        first.declare("q", table("x-single-active-consumer", true, "x-consumer-timeout", 1000));
        first.consume("q");
        second.consume("q");
        first.publish("q", "held");
        first.call(new Request.Cancel("q"));
        first.publish("q", "next");
        assertThat(second.received()).isEmpty();

        switch (end) {
            case "ack" -> first.settle(first.receive("held").deliveryTag(), Verdict.ACK);
            case "close" -> first.disconnect();
            default -> broker.advanceMillis(1001);
        }

        assertThat(String.join(" ", second.received())).isEqualTo(expected);
    }
}
