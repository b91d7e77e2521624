package dev.waypost.broker;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.properties;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.User;
import dev.waypost.fixture.CapturedLog;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.RecordingConsumer;
import dev.waypost.fixture.TestBroker;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LowAndFailingDiskTest {
    private static final long MIN_FREE_BYTES = 1 << 20;

    private final AtomicLong freeBytes = new AtomicLong(100 * MIN_FREE_BYTES);
    private final AtomicBoolean syncsFail = new AtomicBoolean();
    private Broker broker;

    static BrokerSettings settings(Path folder, long minFreeBytes, StoreSettings store) {
        return new BrokerSettings(
                folder,
                1,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                null,
                List.of("/"),
                User::guest,
                "/",
                minFreeBytes,
                64 << 20,
                store,
                EngineLimits.DEFAULT,
                new AmqpLimits(1 << 20, 64, 16, TestBroker.TIMEOUT),
                new HttpSettings(null, null, null, null, List.of(), Duration.ZERO, 0));
    }

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        broker = Broker.start(
                settings(folder, MIN_FREE_BYTES, StoreSettings.withRetention(new Retention(0, 0))),
                disk -> new Broker.Storage(new FailingDisk(disk, name -> syncsFail.get()), freeBytes::get));
    }

    @AfterEach
    void stop() {
        broker.stop();
    }

    @Test
    void lowDiskBlocksPublishersWhileConsumersDrainAndLiftsByItself() throws Exception {
        Channel publisher = channel();
        List<String> notices = new CopyOnWriteArrayList<>();
        publisher.getConnection().addBlockedListener(notices::add, () -> notices.add("lifted"));
        declare(publisher, "q", Map.of());
        publisher.confirmSelect();
        send(publisher, "q", "before");
        publisher.waitForConfirmsOrDie();

        freeBytes.set(MIN_FREE_BYTES - 1);
        await().until(() -> {
            send(publisher, "nowhere", "probe");
            return !notices.isEmpty();
        });
        send(publisher, "q", "during");

        Channel consumer = channel();
        assertThat(drain(consumer, "q")).containsExactly("before");
        assertThat(notices).containsExactly("low on disk");

        freeBytes.set(2 * MIN_FREE_BYTES);
        publisher.waitForConfirmsOrDie();
        assertThat(notices).containsExactly("low on disk", "lifted");
        assertThat(drain(consumer, "q")).containsExactly("during");
    }

    @Test
    void lowDiskDoesNotBlockTheControlExchange() throws Exception {
        Channel publisher = channel();
        List<String> notices = new CopyOnWriteArrayList<>();
        publisher.getConnection().addBlockedListener(notices::add, () -> {});
        declare(publisher, "q", Map.of());
        send(publisher, "q", "m");
        Channel worker = channel();
        RecordingConsumer consumer = new RecordingConsumer(worker, "q", false, Map.of("x-receipts", true));
        Object receipt =
                consumer.awaitDeliveries(1).get(0).getProperties().getHeaders().get("x-receipt");
        freeBytes.set(MIN_FREE_BYTES - 1);
        await().until(() -> {
            send(publisher, "nowhere", "probe");
            return !notices.isEmpty();
        });

        worker.confirmSelect();
        worker.basicPublish(
                "waypost.control",
                "retry",
                properties().headers(Map.of("x-receipt", receipt)).build(),
                new byte[0]);

        worker.waitForConfirmsOrDie(TestBroker.TIMEOUT.toMillis());
        assertThat(consumer.awaitBodies(2)).containsExactly("m", "m");
    }

    @Test
    void aFailingSyncStopsTheBrokerAndConfirmsNothing() throws Exception {
        Channel channel = channel();
        List<Long> confirmed = new CopyOnWriteArrayList<>();
        channel.addConfirmListener((sequence, multiple) -> confirmed.add(sequence), (sequence, multiple) -> {});
        declare(channel, "q", Map.of());
        channel.confirmSelect();

        try (CapturedLog log = new CapturedLog()) {
            syncsFail.set(true);

            assertThat(closeReasonOf(channel, () -> send(channel, "q", "never synced")))
                    .isEqualTo(CloseReason.ofConnection(
                            541, "INTERNAL_ERROR - the broker has stopped; its log says why", 0, 0));
            assertThat(broker.awaitStop()).hasMessage(FailingDisk.PROBLEM);
            assertThat(log.errors()).singleElement().asString().contains(FailingDisk.PROBLEM);
        }
        assertThat(confirmed).isEmpty();
    }

    private Channel channel() throws IOException, TimeoutException {
        return TestBroker.factoryFor(broker.amqpAddress()).newConnection().createChannel();
    }
}
