package dev.waypost.engine.publish;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfirmOrderTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @Test
    void eachUnroutablePublishIsConfirmedAloneAndAfterItsReturn() {
        Message lost = message("", "nowhere", "m", table());

        TestClient publisher = broker.connectSending(List.of(
                new Request.SelectConfirms(),
                new Request.Publish(lost, false),
                new Request.Publish(lost, true),
                new Request.Publish(lost, false)));

        assertThat(publisher.take(Event.class))
                .map(event -> event instanceof Event.Returned ? "return" : event)
                .containsExactly(
                        new Event.Confirmed(1, false),
                        "return",
                        new Event.Confirmed(2, false),
                        new Event.Confirmed(3, false));
    }
}
