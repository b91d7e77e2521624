package dev.waypost.behaviour;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.RawFrames.consume;
import static dev.waypost.fixture.RawFrames.method;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsumingTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private Channel channel;

    @BeforeEach
    void connect() throws Exception {
        channel = broker.channel();
    }

    @Test
    void returnedMessagesKeepTheirPlaceAndAreMarked() throws Exception {
        fill("q", "a", "b", "c", "d", "e");
        for (int i = 0; i < 4; i++) {
            channel.basicGet("q", false);
        }

        channel.basicReject(3, true);
        channel.basicAck(2, false);
        channel.basicNack(1, true, true);
        channel.basicRecover();

        RecordingConsumer consumer = new RecordingConsumer(channel, "q");
        assertThat(consumer.awaitBodies(4)).containsExactly("a", "c", "d", "e");
        assertThat(consumer.awaitDeliveries(4))
                .map(delivery -> delivery.getEnvelope().isRedeliver())
                .containsExactly(true, true, true, false);
    }

    @ParameterizedTest(name = "whole channel: {0}")
    @CsvSource({"false,1", "true,3"})
    void prefetchLimitsEachConsumerOrTheWholeChannel(boolean wholeChannel, int left) throws Exception {
        fill("q", "a", "b", "c", "d", "e");
        channel.basicQos(2, wholeChannel);
        new RecordingConsumer(channel, "q");
        new RecordingConsumer(channel, "q");

        assertThat(readyCount(channel, "q")).isEqualTo(left);
        channel.basicAck(1, false);
        assertThat(readyCount(channel, "q")).isEqualTo(left - 1);
    }

    @Test
    void aLaterPrefetchReachesARunningConsumer() throws Exception {
        fill("q", "a", "b", "c", "d");
        channel.basicQos(1);
        RecordingConsumer consumer = new RecordingConsumer(channel, "q");

        channel.basicQos(3);

        assertThat(consumer.awaitBodies(3)).containsExactly("a", "b", "c");
        assertThat(readyCount(channel, "q")).isOne();
    }

    @Test
    void aPrefetchJustBeforeAConsumeIsForThatConsumerOnly() throws Exception {
        fill("first", "a", "b", "c");
        fill("second", "a", "b", "c");
        assertThat(readyCount(channel, "second")).isEqualTo(3);
        WireBytes both =
                prefetch(1).then(consume("first", false)).then(prefetch(2)).then(consume("second", false));

        broker.raw().open().write(both);

        await().until(() -> readyCount(channel, "second") == 1);
        await().during(Duration.ofMillis(500)).until(() -> readyCount(channel, "first") == 2);
    }

    @Test
    void higherPrioritiesLeaveFirstAndTheMaximumCapsThem() throws Exception {
        declare(channel, "q", Map.of("x-max-priority", 5));
        for (int priority : List.of(0, 5, 1, 9, 3)) {
            channel.basicPublish("", "q", properties().priority(priority).build(), ("p" + priority).getBytes(UTF_8));
        }

        assertThat(drain(channel, "q")).containsExactly("p5", "p9", "p3", "p1", "p0");
    }

    @Test
    void aConsumerOfLowerPriorityGetsOnlyWhatTheHigherHasNoRoomFor() throws Exception {
        declare(channel, "q", Map.of());
        channel.basicQos(2);
        RecordingConsumer low = new RecordingConsumer(channel, "q");
        RecordingConsumer high = new RecordingConsumer(channel, "q", false, Map.of("x-priority", 1));

        send(channel, "q", "a", "b", "c");

        assertThat(high.awaitBodies(2)).containsExactly("a", "b");
        assertThat(low.awaitBodies(1)).containsExactly("c");
    }

    @Test
    void theStandbyOfASingleActiveConsumerTakesOverInOrder() throws Exception {
        declare(channel, "q", Map.of("x-single-active-consumer", true));
        RecordingConsumer active = new RecordingConsumer(channel, "q");
        RecordingConsumer standby = new RecordingConsumer(broker.channel(), "q");
        send(channel, "q", "a", "b", "c");
        assertThat(active.awaitBodies(3)).containsExactly("a", "b", "c");

        channel.basicAck(1, false);
        channel.close();

        assertThat(standby.awaitBodies(2)).containsExactly("b", "c");
    }

    private void fill(String queue, String... bodies) throws IOException {
        declare(channel, queue, Map.of());
        send(channel, queue, bodies);
    }

    private static WireBytes prefetch(int count) {
        return method(1, 60, 10, new WireBytes().int32(0).int16(count).octets(0));
    }
}
