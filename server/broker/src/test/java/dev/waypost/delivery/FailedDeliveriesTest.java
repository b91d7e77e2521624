package dev.waypost.delivery;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.ChannelActions.text;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailedDeliveriesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void onlyTheMessageThatKeepsDroppingTheConnectionIsDeadLettered() throws Exception {
        Channel admin = broker.channel();
        declare(admin, "q", Map.of("x-delivery-limit", 4));
        declare(admin, "q.dead", Map.of());
        send(admin, "q", "0", "1", "2", "poison", "4", "5", "6", "7", "8", "9");
        await().until(() -> readyCount(admin, "q") == 10);

        for (int attempt = 0; attempt < 5; attempt++) {
            dropTheSocketAtThePoison();
            await().until(() -> admin.consumerCount("q") == 0);
        }

        await().until(() -> readyCount(admin, "q.dead") > 0);
        assertThat(drain(admin, "q.dead")).containsExactly("poison");
        assertThat(drain(admin, "q")).endsWith("4", "5", "6", "7", "8", "9");
    }

    @ParameterizedTest
    @CsvSource({"failed, nacked", "returned, rejected"})
    void theRetryTypeTellsANackFromAReject(String type, String backAtOnce) throws Exception {
        Channel channel = broker.channel();
        declare(channel, "q", Map.of("x-delayed-retry-min", 3_600_000, "x-delayed-retry-type", type));
        send(channel, "q", "nacked", "rejected");
        long nacked = channel.basicGet("q", false).getEnvelope().getDeliveryTag();
        long rejected = channel.basicGet("q", false).getEnvelope().getDeliveryTag();

        channel.basicNack(nacked, false, true);
        channel.basicReject(rejected, true);

        assertThat(drain(channel, "q")).containsExactly(backAtOnce);
    }

    @Test
    void aSlowConsumerIsCancelledAloneAndItsLateAckIsHarmless() throws Exception {
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());
        declare(channel, "other", Map.of());
        RecordingConsumer neighbour = new RecordingConsumer(channel, "other");
        RecordingConsumer slow = new RecordingConsumer(
                channel, "q", false, Map.of("x-consumer-timeout", 50, "x-timeout-action", "cancel"));
        send(channel, "q", "m");

        await().until(slow::isCancelled);
        channel.basicAck(slow.awaitDeliveries(1).get(0).getEnvelope().getDeliveryTag(), false);

        assertThat(drain(channel, "q")).containsExactly("m");
        send(channel, "other", "still here");
        assertThat(neighbour.awaitBodies(1)).containsExactly("still here");
    }

    @Test
    void aSlowConsumerThatCannotBeToldOfACancelLosesItsChannel() throws Exception {
        Connection connection = broker.connect(factory -> factory.setClientProperties(Map.of()));
        Channel channel = connection.createChannel();
        declare(channel, "q", Map.of("x-consumer-timeout", 50, "x-timeout-action", "cancel"));
        send(channel, "q", "m");

        CloseReason closeReason = closeReasonOf(channel, () -> new RecordingConsumer(channel, "q"));

        assertThat(closeReason.code()).isEqualTo(406);
        assertThat(closeReason.text()).contains("x-consumer-timeout");
        assertThat(drain(connection.createChannel(), "q")).containsExactly("m");
    }

    /** Acks what comes before the poison, and nothing that was prefetched behind it. */
    private void dropTheSocketAtThePoison() throws Exception {
        AtomicReference<Socket> socket = new AtomicReference<>();
        Channel channel = broker.connect(factory -> factory.setSocketConfigurator(socket::set))
                .createChannel();
        channel.basicQos(10);
        RecordingConsumer consumer = new RecordingConsumer(channel, "q");
        for (int seen = 0; ; seen++) {
            Delivery next = consumer.awaitDeliveries(seen + 1).get(seen);
            if (text(next.getBody()).equals("poison")) {
                socket.get().close();
                return;
            }
            channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
        }
    }
}
