package dev.waypost.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RestartCleanupTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    @Test
    void aConfirmedMessageSurvivesACrash() {
        client.declare("orders");
        client.call(new Request.SelectConfirms());
        client.publish("orders", "first");
        assertThat(client.take(Event.Confirmed.class)).containsExactly(new Event.Confirmed(1, false));

        broker.crash();

        assertThat(broker.connect().drain("orders")).containsExactly("first");
    }

    @Test
    void anUnackedMessageIsRedeliveredAndAnAckedOneIsNot() {
        client.declare("orders");
        client.publish("orders", "acked");
        client.publish("orders", "held");
        client.consume("orders");
        client.settle(client.take(Event.Delivered.class).get(0).deliveryTag(), Request.AckType.ACK);

        broker.restart();

        TestClient next = broker.connect();
        Event.Got got = next.get("orders");
        assertThat(next.textOf(got)).isEqualTo("held");
        assertThat(got.redelivered()).isTrue();
        assertThat(got.queuedCount()).isZero();
    }

    @Test
    void aTimeToLiveKeepsRunningAcrossACrash() {
        client.declare("dead");
        client.declare(
                "timed",
                FieldTable.EMPTY
                        .with("x-message-ttl", FieldValue.of(1000))
                        .with("x-dead-letter-exchange", "")
                        .with("x-dead-letter-routing-key", "dead"));
        client.publish("timed", "late");
        broker.advance(Duration.ofMillis(999));

        broker.crash();

        TestClient next = broker.connect();
        assertThat(next.drain("dead")).isEmpty();
        broker.advance(Duration.ofMillis(1));
        assertThat(next.drain("dead")).containsExactly("late");
    }
}
