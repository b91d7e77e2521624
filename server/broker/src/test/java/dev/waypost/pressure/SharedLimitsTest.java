package dev.waypost.pressure;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.RawFrames.body;
import static dev.waypost.fixture.RawFrames.header;
import static dev.waypost.fixture.RawFrames.openChannel;
import static dev.waypost.fixture.RawFrames.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients of one virtual host take all that they can get, and one of another is still served. */
class SharedLimitsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @BeforeEach
    void addAnotherHost() {
        broker.settings().virtualHost("other");
    }

    @Test
    void aClientThatStallsInManyMessagesIsClosedAndToldWhy() throws Exception {
        broker.settings().maxWorkMemory(4 << 20);
        RawClient stalling = broker.raw().open();

        new Thread(() -> beginMessages(stalling, 200)).start();

        CloseReason closeReason = stalling.awaitClose();
        assertThat(closeReason.code()).isEqualTo(506);
        assertThat(closeReason.text()).contains("max-work-memory 4194304 is reached");
        assertOtherHostIsServed();
    }

    @Test
    void channelsCountToo() throws Exception {
        broker.settings().maxWorkMemory(1 << 20);
        RawClient greedy = broker.raw().open();
        for (int channel = 2; channel <= 2047; channel++) {
            greedy.write(openChannel(channel));
        }

        assertThat(greedy.awaitClose().text()).contains("max-work-memory");
        assertOtherHostIsServed();
    }

    @Test
    void manyConsumersThatNeverAckStayWithinMaxUnacked() throws Exception {
        broker.settings().maxUnacked(400);
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());
        send(channel, "q", Collections.nCopies(1000, "m").toArray(String[]::new));

        for (int i = 0; i < 200; i++) {
            new RecordingConsumer(channel, "q");
        }

        await().until(() -> readyCount(channel, "q") <= 625);
        assertOtherHostIsServed();
        assertThat(readyCount(channel, "q")).isGreaterThan(600);
    }

    @Test
    void oneHostDoesNotGetTheLastConnection() throws Exception {
        broker.settings().maxConnections(32);
        for (int i = 0; i < 31; i++) {
            broker.raw().open();
        }

        assertThatThrownBy(broker::channel).rootCause().hasMessageContaining("kept for other vhosts");
        assertOtherHostIsServed();
    }

    @Test
    void oneHostDoesNotGetTheLastConsumer() throws Exception {
        broker.settings().maxConsumers(32);
        for (int count : List.of(16, 15)) {
            Channel channel = broker.channel();
            declare(channel, "q", Map.of());
            for (int i = 0; i < count; i++) {
                new RecordingConsumer(channel, "q");
            }
        }

        assertThatThrownBy(() -> new RecordingConsumer(broker.channel(), "q"))
                .rootCause()
                .hasMessageContaining("kept for other vhosts");
        assertOtherHostIsServed();
    }

    @Test
    void socketsThatNeverLogInAreNoConnections() throws Exception {
        broker.settings().maxConnections(1);
        for (int i = 0; i < 50; i++) {
            broker.raw().greet();
        }

        assertOtherHostIsServed();
    }

    private void assertOtherHostIsServed() throws Exception {
        Channel channel =
                broker.connect(factory -> factory.setVirtualHost("other")).createChannel();
        declare(channel, "q", Map.of());
        String body = "x".repeat(100_000);
        send(channel, "q", body);
        assertThat(new RecordingConsumer(channel, "q").awaitBodies(1)).containsExactly(body);
    }

    private static void beginMessages(RawClient client, int count) {
        try {
            for (int channel = 2; channel < 2 + count; channel++) {
                client.write(openChannel(channel)
                        .then(publish(channel, "q"))
                        .then(header(channel, 120_000))
                        .then(body(channel, 119_000)));
            }
        } catch (IOException closed) {
            // The broker has closed the connection, and the test reads its reason.
        }
    }
}
