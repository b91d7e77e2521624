package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueueLifecycleTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private Channel channel;

    @BeforeEach
    void connect() throws Exception {
        channel = broker.channel();
    }

    @Test
    void anExclusiveQueueIsLockedToItsConnectionAndEndsWithIt() throws Exception {
        String queue = channel.queueDeclare().getQueue();
        Channel rival = broker.channel();

        assertThat(closeReasonOf(rival, () -> rival.basicGet(queue, true)).code())
                .isEqualTo(405);
        channel.getConnection().close();
        assertThat(isMissing(queue)).isTrue();
    }

    @Test
    void anAutoDeleteQueueEndsWithItsLastConsumer() throws Exception {
        channel.queueDeclare("q", true, false, true, null);
        RecordingConsumer first = new RecordingConsumer(channel, "q");
        RecordingConsumer second = new RecordingConsumer(channel, "q");

        channel.basicCancel(first.tag());
        assertThat(isMissing("q")).isFalse();
        channel.basicCancel(second.tag());
        assertThat(isMissing("q")).isTrue();
    }

    @Test
    void anUnusedQueueExpires() throws Exception {
        declare(channel, "q", Map.of("x-expires", 50));
        AtomicBoolean returned = new AtomicBoolean();
        channel.addReturnListener(unused -> returned.set(true));

        // Unlike a declaration, a publish does not count as use.
        await().until(() -> {
            channel.basicPublish("", "q", true, null, null);
            return returned.get();
        });

        assertThat(isMissing("q")).isTrue();
    }

    @Test
    void purgeAndDeleteCountReadyMessagesAndConsumersAreTold() throws Exception {
        declare(channel, "q", Map.of());
        channel.basicQos(1);
        RecordingConsumer consumer = new RecordingConsumer(channel, "q");
        send(channel, "q", "out", "a", "b");

        assertThat(channel.queuePurge("q").getMessageCount()).isEqualTo(2);
        send(channel, "q", "c");
        assertThat(channel.queueDelete("q").getMessageCount()).isOne();
        await().until(consumer::isCancelled);
    }

    private boolean isMissing(String queue) throws Exception {
        Channel probe = broker.channel();
        return catchThrowable(() -> probe.queueDeclarePassive(queue)) != null
                && CloseReason.of(probe.getCloseReason()).code() == 404;
    }
}
