package dev.waypost.pressure;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.Return;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LargeMessagesTest {
    private static final int PART = 128 << 10;

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @ParameterizedTest
    @ValueSource(ints = {0, PART - 1, PART, PART + 1, 2 * PART, 16 << 20})
    void aBodySurvivesATransactionARestartADeathAndSmallFrames(int size) throws Exception {
        byte[] content = randomBytes(size);
        Channel channel = smallFramed();
        declare(channel, "dead", Map.of());
        declare(channel, "q", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
        channel.txSelect();
        channel.basicPublish("", "q", null, content);
        channel.txRollback();
        channel.basicPublish("", "q", null, content);
        channel.txCommit();

        broker.restart();
        channel = broker.channel();
        GetResponse got = channel.basicGet("q", false);
        channel.basicReject(got.getEnvelope().getDeliveryTag(), false);

        assertThat(got.getMessageCount()).isZero();
        assertSame(got.getBody(), content);
        assertSame(
                new RecordingConsumer(smallFramed(), "dead")
                        .awaitDeliveries(1)
                        .get(0)
                        .getBody(),
                content);
    }

    @ParameterizedTest
    @CsvSource({"131072,false", "131073,false", "16777216,false", "100,true", "131072,true", "1000000,true"})
    void aBodyComesBackWholeAsAReturnAndAsADirectReply(int size, boolean inTransaction) throws Exception {
        byte[] content = randomBytes(size);
        Channel channel = broker.channel();
        CompletableFuture<Return> returned = new CompletableFuture<>();
        channel.addReturnListener(returned::complete);
        declare(channel, "requests", Map.of());
        RecordingConsumer replies = new RecordingConsumer(channel, "amq.rabbitmq.reply-to", true, Map.of());
        channel.basicPublish(
                "", "requests", properties().replyTo("amq.rabbitmq.reply-to").build(), new byte[0]);
        String address = channel.basicGet("requests", true).getProps().getReplyTo();

        if (inTransaction) {
            channel.txSelect();
        }
        channel.basicPublish("", "nowhere", true, null, content);
        channel.basicPublish("", address, null, content);
        if (inTransaction) {
            channel.txCommit();
        }

        assertSame(replies.awaitDeliveries(1).get(0).getBody(), content);
        assertSame(returned.get().getBody(), content);
    }

    @Test
    void largeAndSmallMessagesKeepTheirOrder() throws Exception {
        List<Integer> sizes = List.of(3 * PART, 1, PART + 1, PART, 5 << 20, 2);
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());
        RecordingConsumer consumer = new RecordingConsumer(broker.channel(), "q");
        AMQP.BasicProperties bulky = properties()
                .headers(Map.of("BCC", List.of("k".repeat(120_000))))
                .build();

        for (int size : sizes) {
            channel.basicPublish("", "q", bulky, randomBytes(size));
        }

        assertThat(consumer.awaitDeliveries(sizes.size()))
                .map(delivery -> delivery.getBody().length)
                .isEqualTo(sizes);
    }

    private Channel smallFramed() throws Exception {
        return broker.connect(factory -> factory.setRequestedFrameMax(4096)).createChannel();
    }

    private static void assertSame(byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("the first byte that differs")
                .isEqualTo(-1);
    }
}
