package dev.waypost.delivery;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ControlExchangeTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void theServerAnnouncesIt() throws Exception {
        Map<?, ?> capabilities = (Map<?, ?>)
                broker.channel().getConnection().getServerProperties().get("capabilities");

        assertThat(capabilities.get("waypost.control")).isEqualTo(true);
    }

    @Test
    void aReceiptRetriesAndThenDeadLettersFromAnotherConnection() throws Exception {
        Channel worker = broker.channel();
        declare(worker, "q", Map.of("x-delivery-limit", 5));
        declare(worker, "q.dead", Map.of());
        RecordingConsumer dead = new RecordingConsumer(worker, "q.dead");
        RecordingConsumer consumer = new RecordingConsumer(worker, "q", false, Map.of("x-receipts", true));
        send(worker, "q", "m");

        control("retry", Map.of("x-receipt", header(consumer, 0, "x-receipt"), "x-deliver-in", 20));
        assertThat(header(consumer, 1, "x-delivery-count")).hasToString("1");
        control("dead", Map.of("x-receipt", header(consumer, 0, "x-receipt"), "x-error", "stale"));
        control("dead", Map.of("x-receipt", header(consumer, 1, "x-receipt"), "x-error", "hopeless"));

        assertThat(header(dead, 0, "x-error")).hasToString("hopeless");
    }

    private void control(String action, Map<String, Object> headers) throws Exception {
        Channel channel = broker.channel();
        List<Object> returned = new CopyOnWriteArrayList<>();
        channel.addReturnListener(returned::add);
        channel.confirmSelect();
        channel.basicPublish(
                "waypost.control", action, true, properties().headers(headers).build(), new byte[0]);
        channel.waitForConfirmsOrDie(TestBroker.TIMEOUT.toMillis());
        assertThat(returned).isEmpty();
    }

    private static Object header(RecordingConsumer consumer, int index, String name) {
        return consumer.awaitDeliveries(index + 1)
                .get(index)
                .getProperties()
                .getHeaders()
                .get(name);
    }
}
