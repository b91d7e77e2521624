package dev.waypost.engine.queue;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuorumQueueTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    private final TestClient other = broker.connect();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void twoHighMessagesGoForEachNormalOne(boolean fromDisk) {
        client.declare("q", table("x-queue-type", "quorum"));
        publish("0a 4b 0c 5a 9b 5c 9d 5e 5f");
        if (fromDisk) {
            broker.restart();
        }

        assertThat(String.join(" ", broker.connect().drain("q"))).isEqualTo("5a 9b 0a 5c 9d 4b 5e 5f 0c");
    }

    @Test
    void aNormalMessageNeverOvertakesAHighOne() {
        client.declare("q", table("x-queue-type", "quorum"));
        publish("5a 5b 5c 5d 0a");

        assertThat(String.join(" ", client.drain("q"))).isEqualTo("5a 5b 5c 5d 0a");
    }

    @ParameterizedTest
    @CsvSource({"0, 0a 5a 5b 9a", "9, 9a 5a 5b 0a"})
    void maxPriorityReplacesTheTwoLevels(int max, String expected) {
        client.declare("q", table("x-queue-type", "quorum", "x-max-priority", max));
        publish("0a 5a 5b 9a");

        assertThat(String.join(" ", client.drain("q"))).isEqualTo(expected);
    }

    @Test
    void aHigherConsumerTakesOverOnceTheActiveOneHoldsNothingAndGivesWayWhenItLeaves() {
        long held = outrankActiveConsumer("quorum");
        assertThat(List.of(client, other)).flatMap(TestClient::received).isEmpty();

        client.settle(held, AckType.ACK);
        other.receive("next");
        other.disconnect();

        client.receive("next");
    }

    @Test
    void theActiveConsumerGoesOnIfTheHigherOneLeavesBeforeItsTurn() {
        outrankActiveConsumer("quorum");

        other.disconnect();

        client.receive("next");
    }

    @Test
    void aClassicQueueKeepsItsActiveConsumer() {
        outrankActiveConsumer("classic");

        client.receive("next");
    }

    /** Returns the tag of a delivery that the active consumer holds. */
    private long outrankActiveConsumer(String type) {
        client.declare("q", table("x-queue-type", type, "x-single-active-consumer", true));
        client.consume("q");
        client.publish("q", "held");
        long held = client.receive("held").deliveryTag();
        other.consume("q", table("x-priority", 1));
        client.publish("q", "next");
        return held;
    }

    /** Each body begins with its priority. */
    private void publish(String bodies) {
        for (String body : List.of(bodies.split(" ", -1))) {
            Message message = message("", "q", body, table());
            client.publish(message.with(message.properties().withPriority(body.charAt(0) - '0')));
        }
    }
}
