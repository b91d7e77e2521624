package dev.waypost.broker;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.fixture.CapturedLog;
import dev.waypost.fixture.TestBroker;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whichever write fails, the broker stops and says why, and has every confirmed message after a restart. */
class FailedWritesTest {
    private static final int MEBIBYTE = 1 << 20;
    private static final String PADDING = "x".repeat(4000);
    private static final int MAX_MESSAGES = 5000;

    private final List<String> confirmed = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {".log", ".log.tmp", ".pages", "checkpoint.tmp", "checkpoint.spare.tmp", FailingDisk.FOLDER})
    void aFailingSyncOfAnyFile(String suffix) throws Exception {
        AtomicBoolean failing = new AtomicBoolean();
        Broker broker = Broker.start(
                settings(0),
                disk -> new Broker.Storage(
                        new FailingDisk(disk, name -> failing.get() && name.endsWith(suffix)), disk::freeBytes));
        Channel channel = publisherTo(broker);
        publish(channel, 5);

        failing.set(true);

        assertThat(failureWhilePublishing(broker, channel)).hasMessage(FailingDisk.PROBLEM);
        assertThatARestartHasAllThatWasConfirmed();
    }

    @Test
    void aDiskThatFillsWithNoReserve() throws Exception {
        try (TmpfsDisk disk = new TmpfsDisk(folder, 8)) {
            Path ballast = disk.fillUntilFree(MEBIBYTE);
            Broker broker = Broker.start(settings(0));

            assertThat(failureWhilePublishing(broker, publisherTo(broker)))
                    .hasMessageContainingAll("cannot write " + folder.toRealPath(), "No space left on device");
            assertThat(confirmed).hasSizeGreaterThan(100);
            startAndStopOnTheFullDisk();
            Files.delete(ballast);
            assertThatARestartHasAllThatWasConfirmed();
        }
    }

    @Test
    void aDiskThatFillsDownToItsReserveBlocksPublishersUntilConsumersHaveMadeRoom() throws Exception {
        try (TmpfsDisk disk = new TmpfsDisk(folder, 8)) {
            Broker broker = Broker.start(settings(2 * MEBIBYTE));
            try {
                Channel publisher = publisherTo(broker);
                List<String> notices = new CopyOnWriteArrayList<>();
                publisher.getConnection().addBlockedListener(notices::add, () -> notices.add("lifted"));
                publish(publisher, 400);

                disk.fillUntilFree(3 * MEBIBYTE / 2);
                await().until(() -> {
                    send(publisher, "nowhere", "probe");
                    return !notices.isEmpty();
                });

                assertThat(drain(channelTo(broker), "q")).isEqualTo(confirmed);
                publisher.waitForConfirmsOrDie(TestBroker.TIMEOUT.toMillis());
                assertThat(notices).containsExactly("low on disk", "lifted");
            } finally {
                broker.stop();
            }
        }
    }

    private Throwable failureWhilePublishing(Broker broker, Channel channel) throws InterruptedException {
        try (CapturedLog log = new CapturedLog()) {
            try {
                assertThatThrownBy(() -> publish(channel, MAX_MESSAGES))
                        .isInstanceOf(ShutdownSignalException.class)
                        .hasMessageContaining("the broker has stopped");
            } finally {
                broker.stop();
            }
            assertThat(log.errors()).singleElement().asString().contains("stopping the broker: cannot");
            return broker.awaitStop();
        }
    }

    /** The start may fail, but must not damage the folder. */
    private void startAndStopOnTheFullDisk() throws IOException {
        try {
            Broker.start(settings(0)).stop();
        } catch (StoreException full) {
            assertThat(full).hasMessageContaining("No space left on device");
        }
    }

    private void assertThatARestartHasAllThatWasConfirmed() throws Exception {
        Broker broker = Broker.start(settings(0));
        try {
            assertThat(drain(channelTo(broker), "q"))
                    .startsWith(confirmed.toArray(String[]::new))
                    .hasSizeLessThanOrEqualTo(confirmed.size() + 1);
        } finally {
            broker.stop();
        }
    }

    private void publish(Channel channel, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            String body = confirmed.size() + PADDING;
            send(channel, "q", body);
            channel.waitForConfirmsOrDie(TestBroker.TIMEOUT.toMillis());
            confirmed.add(body);
        }
    }

    private BrokerSettings settings(long minFreeBytes) {
        Retention allHistory = new Retention(Long.MAX_VALUE, Long.MAX_VALUE);
        return LowAndFailingDiskTest.settings(
                folder, minFreeBytes, new StoreSettings(allHistory, 64 << 10, 128 << 10, 16 << 10, 64 << 10, 16, 1, 0));
    }

    private static Channel publisherTo(Broker broker) throws Exception {
        Channel channel = channelTo(broker);
        declare(channel, "q", Map.of());
        channel.confirmSelect();
        return channel;
    }

    private static Channel channelTo(Broker broker) throws Exception {
        return TestBroker.factoryFor(broker.amqpAddress()).newConnection().createChannel();
    }
}
