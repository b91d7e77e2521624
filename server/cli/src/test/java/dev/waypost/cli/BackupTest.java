package dev.waypost.cli;

import static dev.waypost.cli.SmallSegmentBroker.NO_HISTORY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    @TempDir
    Path folder;

    private final AtomicInteger confirmed = new AtomicInteger();
    private final AtomicBoolean loading = new AtomicBoolean(true);

    @Test
    void aBackupUnderLoadHasEverythingThatWasConfirmedBeforeIt() throws Exception {
        Map<Path, Integer> promised = new LinkedHashMap<>();
        try (SmallSegmentBroker broker = new SmallSegmentBroker(folder.resolve("data"), NO_HISTORY)) {
            Future<?> load = startLoad(broker);
            await().atMost(BrokerProcess.TIMEOUT)
                    .until(() -> !files("data", ".packed").isEmpty());
            for (int i = 0; i < 3; i++) {
                Path file = folder.resolve(i + ".zip");
                promised.put(file, confirmed.get());
                broker.cli().run("backup", file).ok();
                await().atMost(BrokerProcess.TIMEOUT).until(() -> confirmed.get() > promised.get(file) + 200);
            }
            loading.set(false);
            load.get();
        }

        for (Map.Entry<Path, Integer> backup : promised.entrySet()) {
            Path restored = Path.of(backup.getKey() + ".data");
            assertThat(new CliRunner().run("restore", backup.getKey(), restored).ok())
                    .startsWith("Restored 1 user, 2 queues, ");
            try (SmallSegmentBroker broker = new SmallSegmentBroker(restored, NO_HISTORY)) {
                List<String> kept = broker.cli().run("consume kept --wait 0").rows();
                assertThat(kept).hasSizeGreaterThanOrEqualTo(backup.getValue());
                assertThat(kept)
                        .isEqualTo(IntStream.range(0, kept.size())
                                .mapToObj(String::valueOf)
                                .toList());
            }
        }
    }

    @Test
    void aDownloadThatStallsHoldsUpNoPublisherAndOnceDroppedHoldsNoFile() throws Exception {
        try (SmallSegmentBroker broker = new SmallSegmentBroker(folder.resolve("data"), NO_HISTORY)) {
            Channel channel = fill(broker);
            List<String> segments = files("data", ".log");
            String nearTheEnd = segments.get(segments.size() - 3);
            Future<?> load;
            try (Socket stalled = new Socket()) {
                beginDownload(stalled, broker);
                channel.queuePurge("large");
                load = startLoad(broker);
                await().atMost(BrokerProcess.TIMEOUT)
                        .until(() ->
                                confirmed.get() > 1000 && !files("data", ".log").contains(segments.get(0)));
                assertThat(files("data", ".log")).contains(nearTheEnd);
            }
            await().atMost(BrokerProcess.TIMEOUT)
                    .until(() -> !files("data", ".log").contains(nearTheEnd));
            loading.set(false);
            load.get();
        }
    }

    @Test
    void aStopWaitsForNoDownloadAndLeavesASoundFolder() throws Exception {
        try (Socket stalled = new Socket();
                SmallSegmentBroker broker = new SmallSegmentBroker(folder.resolve("data"), NO_HISTORY)) {
            fill(broker);
            beginDownload(stalled, broker);
        }
        assertThat(new CliRunner().run("check", folder.resolve("data")).ok()).contains("200 queued messages");
    }

    @Test
    void restoreRefusesWhatIsCutShortOrDamagedAndAFolderThatIsNotEmpty() throws Exception {
        Path file = folder.resolve("backup.zip");
        Path target = folder.resolve("restored");
        try (SmallSegmentBroker broker = new SmallSegmentBroker(folder.resolve("data"), NO_HISTORY)) {
            broker.cli().run("backup", file).ok();
        }
        byte[] whole = Files.readAllBytes(file);
        CliRunner cli = new CliRunner();

        assertThat(cli.run("restore", file, folder.resolve("data")).failure(1)).contains("is not empty");
        assertThat(cli.run("restore --dry-run", file, target).ok()).contains("is whole");
        for (int length : List.of(0, whole.length / 2, whole.length - 1)) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertThat(cli.run("restore", file, target).failure(1)).contains("cut short");
        }
        assertThat(target).doesNotExist();

        byte[] flipped = whole.clone();
        flipped[new String(whole, StandardCharsets.ISO_8859_1).indexOf("WPJS") + 70] ^= 1;
        Files.write(file, flipped);
        assertThat(cli.run("restore", file, target).failure(1)).contains("is damaged in its file journal-");
        assertThat(target.toFile().list()).containsExactly("lock");
        assertThat(cli.run("restore", Files.write(file, whole), target).ok()).startsWith("Restored 1 user");
    }

    /** Publishes more bytes than sockets can buffer. */
    private static Channel fill(SmallSegmentBroker broker) throws Exception {
        Channel channel = broker.channel();
        channel.confirmSelect();
        channel.queueDeclare("large", true, false, false, null);
        for (int i = 0; i < 200; i++) {
            channel.basicPublish("", "large", null, new byte[100_000]);
        }
        channel.waitForConfirmsOrDie();
        return channel;
    }

    private static void beginDownload(Socket stalled, SmallSegmentBroker broker) throws IOException {
        stalled.setReceiveBufferSize(4096);
        stalled.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), broker.httpPort()));
        stalled.getOutputStream()
                .write("GET /api/backup HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\n\r\n"
                        .getBytes(UTF_8));
        assertThat(stalled.getInputStream().readNBytes(12)).asString(UTF_8).isEqualTo("HTTP/1.1 200");
    }

    /** Small messages that stay, between large ones that are consumed, so that segments are packed all the time. */
    private Future<?> startLoad(SmallSegmentBroker broker) throws Exception {
        Channel channel = broker.channel();
        channel.confirmSelect();
        channel.queueDeclare("kept", true, false, false, null);
        channel.queueDeclare("passing", true, false, false, null);
        broker.channel().basicConsume("passing", true, (tag, delivery) -> {}, tag -> {});
        FutureTask<?> load = new FutureTask<>(() -> {
            for (int next = 0; loading.get(); confirmed.set(next)) {
                for (int i = 0; i < 10; i++) {
                    channel.basicPublish(
                            "", "kept", null, String.valueOf(next++).getBytes(UTF_8));
                    channel.basicPublish("", "passing", null, new byte[4000]);
                }
                channel.waitForConfirmsOrDie();
            }
            return null;
        });
        new Thread(load).start();
        return load;
    }

    private List<String> files(String name, String suffix) {
        return Stream.of(folder.resolve(name).toFile().list())
                .filter(file -> file.endsWith(suffix))
                .sorted()
                .toList();
    }
}
