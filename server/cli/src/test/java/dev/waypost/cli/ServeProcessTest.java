package dev.waypost.cli;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_BASIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.Waypost;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It has no SIGTERM")
class ServeProcessTest {
    @TempDir
    Path folder;

    @Test
    void sigtermTellsClientsExitsWithZeroAndKeepsMessages() throws Exception {
        try (var broker = new BrokerProcess(folder, 0)) {
            Connection connection = broker.clients().newConnection();
            assertThat(broker.output()).containsPattern(" and http://127.0.0.1:\\d+ ");
            var goodbye = new CompletableFuture<ShutdownSignalException>();
            connection.addShutdownListener(goodbye::complete);
            Channel channel = connection.createChannel();
            channel.queueDeclare("orders", true, false, false, null);
            channel.confirmSelect();
            channel.basicPublish("", "orders", PERSISTENT_BASIC, "kept".getBytes(UTF_8));
            channel.waitForConfirmsOrDie();

            assertThat(broker.terminate()).isZero();
            assertThat(goodbye.get()).hasMessageContaining("CONNECTION_FORCED");
            assertThat(broker.errors()).isNotEmpty().allMatch(line -> line.matches("\\d{4}-\\S+T\\S+ INFO .*"));
        }
        try (var broker = new BrokerProcess(folder, 0);
                Connection connection = broker.clients().newConnection()) {
            assertThat(connection.createChannel().basicGet("orders", true).getBody())
                    .asString(UTF_8)
                    .isEqualTo("kept");
        }
    }

    @Test
    void theAdministratorOfAFileSavedOnWindowsReplacesGuest() throws Exception {
        Files.writeString(folder.resolve("secret"), "\uFEFFgrüne wiese \r\n");
        Files.writeString(folder.resolve("waypost.toml"), "admin-user = 'ada'\nadmin-password-file = 'secret'\n");
        try (var broker = new BrokerProcess(folder, 0, "--config", "waypost.toml", "--vhost", "a", "--vhost", "b")) {
            ConnectionFactory clients = broker.clients();
            assertThatThrownBy(clients::newConnection).isInstanceOf(AuthenticationFailureException.class);

            clients.setUsername("ada");
            clients.setPassword("grüne wiese");
            for (String vhost : new String[] {"/", "a", "b"}) {
                clients.setVirtualHost(vhost);
                try (Connection connection = clients.newConnection()) {
                    assertThat(connection.isOpen()).isTrue();
                }
            }
        }
    }

    @Test
    void aPortInUseIsOneLine() throws Exception {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var broker = new BrokerProcess(folder, taken.getLocalPort())) {
            assertRefusesToStart(broker, "cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    @Test
    void aMetricsPortInUseIsOneLine() throws Exception {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var broker = new BrokerProcess(folder, 0, "--metrics-port=" + taken.getLocalPort())) {
            assertRefusesToStart(broker, "cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    @Test
    void aLockedFolderIsOneLine() throws Exception {
        Waypost holder = embedded();
        try (holder;
                var broker = new BrokerProcess(folder, 0)) {
            assertRefusesToStart(broker, "is locked by another running broker");
        }
    }

    @Test
    void aDamagedFolderIsOneLine() throws Exception {
        embedded().close();
        try (Stream<Path> files = Files.list(folder.resolve("data"))) {
            for (Path file : files.toList()) {
                Files.writeString(file, "overwritten by something else ".repeat(100));
            }
        }
        try (var broker = new BrokerProcess(folder, 0)) {
            assertRefusesToStart(broker, "damaged");
        }
    }

    @Test
    void aBrokerThatFailsWhileRunningExitsWithOne() throws Exception {
        try (var broker = new BrokerProcess(folder, 0)) {
            Channel channel = broker.clients().newConnection().createChannel();
            channel.queueDeclare("orders", true, false, false, null);
            channel.confirmSelect();
            // Open files stay writable, so it is the next journal file that cannot be created.
            Files.move(folder.resolve("data"), folder.resolve("gone"));
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 1000; i++) {
                            channel.basicPublish("", "orders", PERSISTENT_BASIC, new byte[1 << 20]);
                            channel.waitForConfirmsOrDie();
                        }
                    })
                    .isInstanceOf(Exception.class);

            assertThat(broker.awaitExit()).isEqualTo(1);
            assertThat(broker.errors()).last().asString().startsWith("waypost: the broker stopped: ");
        }
    }

    @Test
    @EnabledOnOs(
            value = OS.LINUX,
            architectures = {"amd64", "aarch64"})
    void loadsTheNativeTransport() throws Exception {
        try (var broker = new BrokerProcess(folder, 0)) {
            broker.awaitReady();
            assertThat(Files.readString(Path.of("/proc/" + broker.pid() + "/maps")))
                    .contains("netty_transport_native_epoll");
        }
    }

    private Waypost embedded() {
        return Waypost.builder()
                .dataDirectory(folder.resolve("data"))
                .amqpPort(0)
                .start();
    }

    private static void assertRefusesToStart(BrokerProcess broker, String cause) throws Exception {
        assertThat(broker.awaitExit()).isEqualTo(1);
        assertThat(broker.output()).isEmpty();
        assertThat(broker.errors())
                .singleElement()
                .asString()
                .startsWith("waypost: ")
                .contains(cause);
    }
}
