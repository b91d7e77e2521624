package dev.waypost;

import static dev.waypost.fixture.ChannelActions.declare;
import static dev.waypost.fixture.ChannelActions.drain;
import static dev.waypost.fixture.ChannelActions.randomBytes;
import static dev.waypost.fixture.ChannelActions.send;
import static dev.waypost.fixture.CloseReason.closeReasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.fixture.CloseReason;
import dev.waypost.fixture.ThreadTracker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class EmbeddingTest {
    private final ThreadTracker threads = new ThreadTracker();

    @TempDir
    Path folder;

    @Test
    void brokersInOneJvmShareNothing() throws Exception {
        try (Waypost one = in("one").start()) {
            Channel first = channelOn(one);
            declare(first, "q", Map.of());
            send(first, "q", "only here");
            Channel second;
            try (Waypost two = in("two").start()) {
                second = channelOn(two);
                declare(second, "q", Map.of());
                assertThat(drain(second, "q")).isEmpty();
            }

            assertThat(closeReasonOf(second, () -> {}))
                    .isEqualTo(CloseReason.ofConnection(
                            320, "CONNECTION_FORCED - broker forced connection closure with reason 'shutdown'", 0, 0));
            assertThat(drain(first, "q")).containsExactly("only here");
        }
    }

    @Test
    void closingLeavesNoThreadAndFreesThePortAndTheFolder() throws Exception {
        Waypost broker = threads.call(in("data")::start);
        useAndLeaveConnected(broker);
        assertThat(threads.alive()).isNotEmpty();

        threads.run(broker::close);

        assertThat(threads.alive()).isEmpty();
        in("data").amqpPort(broker.amqpAddress().getPort()).start().close();
        broker.close();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void neitherClosingNorAFailedStartLeavesAFileOpen() throws Exception {
        List<String> before = openFiles();
        try (Waypost broker = in("data").start()) {
            useAndLeaveConnected(broker);
            assertThat(openFiles()).hasSizeGreaterThan(before.size());
            assertThatThrownBy(in("data")::start).isInstanceOf(WaypostException.class);
            assertThatThrownBy(in("other").amqpPort(broker.amqpAddress().getPort())::start)
                    .isInstanceOf(WaypostException.class);
        }

        assertThat(openFiles()).isSubsetOf(before);
    }

    @Test
    void aPortInUseIsOneLineAndLeavesNothingBehind() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> threads.call(in("data").amqpPort(taken.getLocalPort())::start))
                    .isInstanceOf(WaypostException.class)
                    .hasMessage("cannot listen on 127.0.0.1:%d: Address already in use", taken.getLocalPort());
        }

        assertThat(threads.alive()).isEmpty();
        try (Waypost broker = in("data").administrator("first", "secret").start()) {
            ConnectionFactory factory = new ConnectionFactory();
            factory.setUri(broker.amqpUri());
            factory.setUsername("first");
            factory.setPassword("secret");
            try (Connection connection = factory.newConnection()) {
                assertThat(connection.isOpen()).isTrue();
            }
        }
    }

    @Test
    void aLockedFolderIsOneLineAndItsOwnerCarriesOn() throws Exception {
        try (Waypost owner = in("data").start()) {
            assertThatThrownBy(in("data")::start)
                    .isInstanceOf(WaypostException.class)
                    .hasMessageMatching("the data folder .*data is locked by another running broker");
            assertThat(channelOn(owner).queueDeclare().getQueue()).startsWith("amq.gen-");
        }
    }

    @Test
    void aDamagedFolderIsOneLineAndLeavesNoThread() throws Exception {
        threads.run(() -> in("data").start().close());
        try (Stream<Path> files = Files.list(folder.resolve("data"))) {
            for (Path file : files.toList()) {
                Files.write(file, randomBytes(4096));
            }
        }

        assertThatThrownBy(() -> threads.call(in("data")::start))
                .isInstanceOf(WaypostException.class)
                .hasMessageNotContaining("\n");
        assertThat(threads.alive()).isEmpty();
    }

    @Test
    void aSettingOutOfRangeIsNamed() {
        assertThatThrownBy(() -> Waypost.builder().maxChannels(0))
                .hasMessage("max-channels must be from 1 to 65535, not 0");
    }

    private Waypost.Builder in(String name) {
        return Waypost.builder().dataDirectory(folder.resolve(name)).amqpPort(0).minFreeDisk(0);
    }

    private static Channel channelOn(Waypost broker) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setAutomaticRecoveryEnabled(false);
        factory.setUri(broker.amqpUri());
        return factory.newConnection().createChannel();
    }

    private static void useAndLeaveConnected(Waypost broker) throws Exception {
        Channel channel = channelOn(broker);
        declare(channel, "q", Map.of());
        channel.basicPublish("", "q", null, randomBytes(1 << 20));
        assertThat(channel.basicGet("q", false).getBody()).hasSize(1 << 20);
    }

    /** The files in the test's folder, and the descriptors that event loops use. */
    private List<String> openFiles() throws IOException {
        List<String> open = new ArrayList<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    Path target = Files.readSymbolicLink(descriptor);
                    if (target.startsWith(folder.toRealPath())
                            || target.toString().startsWith("anon_inode")) {
                        open.add(descriptor + " " + target);
                    }
                } catch (NoSuchFileException closedMeanwhile) {
                    // The descriptor was closed after it was listed.
                }
            }
        }
        return open;
    }
}
