package dev.waypost.input;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static dev.waypost.fixture.RawFrames.body;
import static dev.waypost.fixture.RawFrames.declareQueue;
import static dev.waypost.fixture.RawFrames.header;
import static dev.waypost.fixture.RawFrames.openChannel;
import static dev.waypost.fixture.RawFrames.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.JvmMemory;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProtocolLimitsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void aMessageMayBeAsLargeAsTheLimitAndNoLarger() throws Exception {
        broker.settings().maxMessageSize(4);
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());

        assertThat(closeReasonOf(channel, () -> send(channel, "q", "four", "fives")))
                .isEqualTo(CloseReason.ofChannel(
                        406,
                        "PRECONDITION_FAILED - message size 5 is larger than configured max size 4 (max-message-size)",
                        60,
                        40));
        assertThat(drain(channel.getConnection().createChannel(), "q")).containsExactly("four");
    }

    @Test
    void oneChannelTooManyEndsTheConnection() throws Exception {
        RawClient client = broker.raw().logIn().tune(1, 4096, 0).openHost();

        assertThat(client.write(openChannel(2)).awaitClose())
                .isEqualTo(CloseReason.ofConnection(
                        530,
                        "NOT_ALLOWED - number of channels opened (1) has reached the negotiated channel_max (1)",
                        20,
                        10));
    }

    @Test
    void oneConnectionTooManyIsToldSoUntilAnotherHasGone() throws Exception {
        broker.settings().maxConnections(1);
        Channel first = broker.channel();

        Throwable thrown = catchThrowable(broker::channel);

        assertThat(CloseReason.of((ShutdownSignalException) thrown.getCause()))
                .isEqualTo(CloseReason.ofConnection(
                        530,
                        "NOT_ALLOWED - connection refused: node connection limit (1) is reached (max-connections)",
                        10,
                        40));
        first.getConnection().close();
        await().ignoreExceptions().until(() -> broker.channel().isOpen());
    }

    @Test
    void oneQueueTooManyEndsTheChannel() throws Exception {
        broker.settings().maxQueues(1);
        Channel channel = broker.channel();
        declare(channel, "a", Map.of());

        assertThat(closeReasonOf(channel, () -> declare(channel, "b", Map.of())))
                .isEqualTo(CloseReason.ofChannel(
                        406,
                        "PRECONDITION_FAILED - cannot declare queue 'b' in vhost '/': max-queues 1 is reached",
                        50,
                        10));
    }

    @Test
    void aTransactionThatGrowsTooLargeIsRolledBack() throws Exception {
        broker.settings().maxTransactionSize(2000);
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());
        channel.txSelect();

        assertThat(closeReasonOf(channel, () -> send(channel, "q", "small", "x".repeat(2000))))
                .isEqualTo(CloseReason.ofChannel(
                        406,
                        "PRECONDITION_FAILED - open transaction is larger than max-transaction-size 2000",
                        60,
                        40));
        assertThat(drain(broker.channel(), "q")).isEmpty();
    }

    @Test
    void unfinishedMessagesOnManyChannelsEndTheConnection() throws Exception {
        RawClient client = broker.raw().open();

        beginMessages(client, 300, 120_000);

        assertThat(client.awaitClose().code()).isEqualTo(506);
    }

    @Test
    void thePartsOfUnfinishedMessagesThatAreOnDiskTakeNoMemory() throws Exception {
        RawClient client = broker.raw().open();
        long before = JvmMemory.usedBytes();

        beginMessages(client, 800, RawClient.FRAME_MAX);
        client.write(declareQueue("q", new WireBytes())).skipTo(50, 11);

        assertThat(JvmMemory.usedBytes() - before).isLessThan(80 << 20);
    }

    private static void beginMessages(RawClient client, int count, int sentBytes) throws IOException {
        for (int channel = 2; channel < 2 + count; channel++) {
            client.write(openChannel(channel).then(publish(channel, "q")).then(header(channel, 16 << 20)));
            client.write(body(channel, sentBytes));
        }
    }
}
