package dev.waypost.engine.delivery;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsumerTimeoutMonitorTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient first = broker.connect();
    private final TestClient second = broker.connect();

    @Test
    void deliveryResumesAfterBothSingleActiveConsumersTimeOutAndTheirNeighboursNeverNotice() {
        first.declare(
                "q", table("x-single-active-consumer", true, "x-consumer-timeout", 1000, "x-timeout-action", "cancel"));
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

        first.settle(first.receive("m").deliveryTag(), AckType.ACK);
        first.settle(neighbours.get(0).deliveryTag(), AckType.ACK);
        second.settle(neighbours.get(1).deliveryTag(), AckType.ACK);
        both.forEach(client -> client.publish("other", "later"));
        assertThat(both).flatMap(TestClient::received).containsExactly("later", "later");
    }

    @Test
    void theDefaultIsHalfAnHourAndAfterACancelALateAckDoesNothing() {
        first.declare("q", table("x-timeout-action", "cancel"));
        first.publish("q", "m");
        first.consume("q");
        long tag = first.receive("m").deliveryTag();

        broker.advance(Duration.ofMinutes(30).minusMillis(1));
        assertThat(first.queuedCount("q")).isZero();
        broker.advanceMillis(2);
        first.settle(tag, AckType.ACK);

        assertThat(first.drain("q")).containsExactly("m");
    }

    @Test
    void aConsumersOwnTimeoutRequeuesAllItsDeliveriesAndFailsOnlyTheOverdue() {
        first.declare("q", table("x-consumer-timeout", 60_000, "x-delivery-limit", 0));
        first.consume("q", table("x-consumer-timeout", 1000));
        first.publish("q", "overdue");
        broker.advanceMillis(500);
        first.publish("q", "recent");

        broker.advanceMillis(501);

        assertThat(second.drain("q.dead")).containsExactly("overdue");
        assertThat(second.drain("q")).containsExactly("recent");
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
            case "ack" -> first.settle(first.receive("held").deliveryTag(), AckType.ACK);
            case "close" -> first.disconnect();
            default -> broker.advanceMillis(1001);
        }

        assertThat(String.join(" ", second.received())).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        ", , false, true",
        ", , true, false",
        "cancel, , false, false",
        "close, , true, true",
        "close, cancel, false, false",
        "cancel, close, true, true"
    })
    void theConsumersActionComesBeforeTheQueuesAndOnlyReceiptsChangeTheDefault(
            @Nullable String ofQueue, @Nullable String ofConsumer, boolean receipts, boolean closes) {
        first.declare("q", action(ofQueue).with("x-consumer-timeout", "1000"));
        first.consume("q", action(ofConsumer).with("x-receipts", FieldValue.of(receipts)));
        first.publish("q", "m");

        broker.advanceMillis(1001);

        assertThat(first.take(Event.Refused.class)).hasSize(closes ? 1 : 0);
        assertThat(first.take(Event.ConsumerCancelled.class)).hasSize(closes ? 0 : 1);
        assertThat(second.drain("q")).containsExactly("m");
    }

    @Test
    void anOverdueGetClosesItsChannelAndFailsNoOtherDelivery() {
        first.declare("q", table("x-consumer-timeout", 1000));
        first.declare("other", table("x-delivery-limit", 0));
        first.publish("other", "neighbour");
        first.publish("q", "m");
        first.get("other");
        first.get("q");

        broker.advanceMillis(1001);

        assertThat(first.take(Event.Refused.class).get(0).refusal())
                .hasMessageStartingWith(
                        "delivery acknowledgement on channel 1 timed out. Timeout value used: 1000 ms.");
        assertThat(second.drain("q")).containsExactly("m");
        assertThat(second.drain("other")).containsExactly("neighbour");
    }

    @Test
    void aQueueCanBeDeclaredAgainWithAnyTimeoutAndKeepsItsFirst() {
        first.declare("q", table("x-consumer-timeout", 1000));
        first.declare("q");
        first.declare("q", table("x-consumer-timeout", 9000));
        first.publish("q", "m");
        first.get("q");

        broker.advanceMillis(1001);

        assertThat(second.drain("q")).containsExactly("m");
    }

    private static FieldTable action(@Nullable String word) {
        return word == null ? table() : table("x-timeout-action", word);
    }
}
