package dev.waypost.engine.reply;

import static dev.waypost.engine.harness.Samples.message;
import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import org.junit.jupiter.api.Test;

class DirectRepliesTest {
    private final TestBroker broker = TestBroker.started();
    private final TestClient client = broker.connect();

    @Test
    void anAddressHasRabbitMqsShapeAndReachesItsRequester() {
        client.declare("q");
        client.call(new Request.Consume(DirectReplies.QUEUE, "replies", true, false, table()));
        Message request = message("", "q", "ping", table());
        client.publish(request.with(request.properties().with(Property.REPLY_TO, DirectReplies.QUEUE)));

        String address = client.get("q").message().properties().text(Property.REPLY_TO);
        broker.connect().publish(address, "pong");

        assertThat(address).matches("amq\\.rabbitmq\\.reply-to\\.[^.]+\\.[^.]{22}==");
        client.receive("pong");
    }
}
