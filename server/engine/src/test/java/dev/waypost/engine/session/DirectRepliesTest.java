package dev.waypost.engine.session;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import org.junit.jupiter.api.Test;

class DirectRepliesTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    @Test
    void anAddressHasRabbitMqsShapeAndReachesItsRequester() {
        client.declare("q");
        client.call(new Request.Consume(DirectReplies.QUEUE, "replies", true, false, table()));
        Message request = message("", "q", "ping", table());
        client.publish(request.with(request.properties().with(MessageProperty.REPLY_TO, DirectReplies.QUEUE)));

        String address = client.get("q").message().properties().text(MessageProperty.REPLY_TO);
        broker.connect().publish(address, "pong");

        assertThat(address).matches("amq\\.rabbitmq\\.reply-to\\.[^.]+\\.[^.]{22}==");
        client.receive("pong");
    }
}
