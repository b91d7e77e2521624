package dev.waypost.pressure;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.readyCount;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.RawFrames.body;
import static dev.waypost.fixture.RawFrames.consume;
import static dev.waypost.fixture.RawFrames.header;
import static dev.waypost.fixture.RawFrames.method;
import static dev.waypost.fixture.RawFrames.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.JvmMemory;
import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import dev.waypost.fixture.WireBytes;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackPressureTest {
    private static final int MEMORY_BOUND_BYTES = 96 << 20;
    private static final int BODY_BYTES = 100_000;

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void aConsumerThatStopsReadingLeavesTheQueueToOthers() throws Exception {
        Channel channel = broker.channel();
        declare(channel, "q", Map.of());
        broker.raw().open().write(consume("q", true)).skipTo(60, 21);

        fill(channel, "q", 400, BODY_BYTES);

        assertThat(readyCount(channel, "q")).isGreaterThan(250);
        new RecordingConsumer(channel, "q").awaitDeliveries(250);
    }

    @Test
    void unlimitedPrefetchStopsAtMaxUnackedAndGoesOnWithAcks() throws Exception {
        broker.settings().maxUnacked(3000);
        Channel channel = broker.channel();
        declare(channel, "deep", Map.of());
        declare(channel, "other", Map.of());
        fill(channel, "deep", 5000, 1);

        RecordingConsumer greedy = new RecordingConsumer(channel, "deep");
        greedy.awaitDeliveries(2250);
        send(channel, "other", "served");

        assertThat(new RecordingConsumer(broker.channel(), "other").awaitBodies(1))
                .containsExactly("served");
        assertThat(readyCount(channel, "deep")).isEqualTo(2750);
        channel.basicAck(2250, true);
        greedy.awaitDeliveries(4000);
        channel.basicAck(4000, true);
        assertThat(greedy.awaitDeliveries(5000)).hasSize(5000);
    }

    @Test
    void aFastPublishersBacklogIsOnDiskAndOthersAreServedMeanwhile() throws Exception {
        Channel channel = broker.channel();
        declare(channel, "deep", Map.of());
        declare(channel, "other", Map.of());
        long before = JvmMemory.usedBytes();

        Flood flood = new Flood(broker.raw().open(), message("deep"), 2000);
        send(channel, "other", "served");

        assertThat(drain(channel, "other")).containsExactly("served");
        await().until(() -> readyCount(channel, "deep") == 2000);
        assertThat(flood.awaitStandstill()).isEqualTo(2000);
        assertThat(JvmMemory.usedBytes() - before).isLessThan(MEMORY_BOUND_BYTES);
    }

    @ParameterizedTest(name = "behind a large delivery: {0}")
    @ValueSource(booleans = {false, true})
    void aClientThatDoesNotReadItsReturnsIsNotReadUntilItDoes(boolean behindLargeDelivery) throws Exception {
        Channel bystander = broker.channel();
        declare(bystander, "q", Map.of());
        fill(bystander, "q", behindLargeDelivery ? 1 : 0, 16 << 20);
        RawClient client = broker.raw().open().write(consume("q", true));

        Flood flood = new Flood(client, message("nowhere"), 1000);

        assertThat(flood.awaitStandstill()).isLessThan(700);
        assertThat(readyCount(bystander, "q")).isZero();
        for (int returned = 0; returned < 1000; returned++) {
            client.skipTo(60, 50);
        }
    }

    @Test
    void manySmallUnreadAnswersTakeLittleMemory() throws Exception {
        RawClient client = broker.raw().open();
        WireBytes updateSecret = method(0, 10, 70, new WireBytes().longText("").shortText(""));
        long before = JvmMemory.usedBytes();

        Flood flood = new Flood(client, updateSecret.repeated(1000), 5000);

        assertThat(flood.awaitStandstill()).isLessThan(5000);
        assertThat(JvmMemory.usedBytes() - before).isLessThan(MEMORY_BOUND_BYTES);
    }

    @Test
    void aRequesterThatDoesNotReadItsDirectRepliesIsDropped() throws Exception {
        Channel server = broker.channel();
        declare(server, "requests", Map.of());
        WireBytes replyTo = new WireBytes().int16(0x0200).shortText("amq.rabbitmq.reply-to");
        RawClient requester = broker.raw().open().write(consume("amq.rabbitmq.reply-to", true));
        requester.write(publish(1, "requests").then(header(1, 0, replyTo)));
        String address = new RecordingConsumer(server, "requests")
                .awaitDeliveries(1)
                .get(0)
                .getProperties()
                .getReplyTo();

        fill(server, address, 900, BODY_BYTES);

        await().until(() -> catchThrowable(() -> server.queueDeclarePassive(address)) != null);
        assertThat(CloseReason.of(server.getCloseReason()).code()).isEqualTo(404);
    }

    private static WireBytes message(String queue) {
        return publish(1, queue).then(header(1, BODY_BYTES)).then(body(1, BODY_BYTES));
    }

    private static void fill(Channel channel, String queue, int count, int bodyBytes) throws Exception {
        channel.confirmSelect();
        byte[] content = new byte[bodyBytes];
        for (int i = 0; i < count; i++) {
            channel.basicPublish("", queue, null, content);
        }
        channel.waitForConfirmsOrDie();
    }

    /** Writes the same bytes many times on another thread, as fast as the broker reads them. */
    private static final class Flood {
        private final AtomicInteger written = new AtomicInteger();

        Flood(RawClient client, WireBytes bytes, int times) {
            new Thread(() -> {
                        try {
                            while (written.get() < times) {
                                client.write(bytes);
                                written.incrementAndGet();
                            }
                        } catch (IOException closedWithTheTest) {
                            // The count shows how far it got.
                        }
                    })
                    .start();
        }

        /** Waits until the writes have stalled or finished, and returns how many there were. */
        int awaitStandstill() {
            AtomicInteger seen = new AtomicInteger(-1);
            await().during(Duration.ofSeconds(1)).until(() -> seen.getAndSet(written.get()) == written.get());
            return written.get();
        }
    }
}
