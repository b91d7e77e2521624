package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.CertificateName;
import dev.waypost.ClientCertificates;
import dev.waypost.Waypost;
import dev.waypost.cli.terminal.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    Path folder;

    @Test
    void aFlagOverridesAVariableAndAVariableTheFile() throws IOException {
        useFile("max-queues = 1\nmax-channels = 1\nmax-unacked = 1\nvhost = ['file']");
        environment.putAll(Map.of(
                "WAYPOST_MAX_QUEUES", "2",
                "WAYPOST_MAX_CHANNELS", "2",
                "WAYPOST_MAX_UNACKED", "",
                "WAYPOST_VHOST", "a, b"));
        assertGives(
                defaults()
                        .maxQueues(3)
                        .maxChannels(2)
                        .maxUnacked(1)
                        .virtualHost("a")
                        .virtualHost("b"),
                new SettingValue(Setting.MAX_QUEUES, "3", "flag"));
    }

    @Test
    void everyKeyReachesItsOwnSetting() throws IOException {
        useFile("""
                data = "elsewhere"
                bind = "localhost"
                amqp-port = 1
                http-port = 2
                vhost = ["a,b", "c"]
                history-size = "3kB"
                history-age = "4h"
                min-free-disk = 5
                max-message-size = "6KiB"
                max-header-nesting = 7
                max-channels = 8
                max-connections = "9"
                max-queues = 10
                max-exchanges = 17
                max-bindings = 18
                max-consumers = 19
                max-unacked = 11_000
                max-work-memory = "20MiB"
                max-transaction-size = 12
                login-timeout = 13
                metrics-port = 14
                max-request-size = "15kB"
                webhook-timeout = 16
                webhook-destination = ["https://a.example", "https://*.b.example/in"]
                definitions = "definitions.json"
                tls-certificate = "chain.pem"
                tls-key = "key.pem"
                tls-client-ca = "ca.pem"
                tls-client-certificates = "Required"
                tls-user-from = "common_name"
                """);
        assertGives(defaults()
                .dataDirectory(Path.of("elsewhere"))
                .bind("localhost")
                .amqpPort(1)
                .virtualHost("a,b")
                .virtualHost("c")
                .historySize(3000)
                .historyAge(Duration.ofHours(4))
                .minFreeDisk(5)
                .maxMessageSize(6144)
                .maxHeaderNesting(7)
                .maxChannels(8)
                .maxConnections(9)
                .maxQueues(10)
                .maxExchanges(17)
                .maxBindings(18)
                .maxConsumers(19)
                .maxUnacked(11_000)
                .maxWorkMemory(20 << 20)
                .maxTransactionSize(12)
                .loginTimeout(Duration.ofMillis(13))
                .httpPort(2)
                .metricsPort(14)
                .maxRequestSize(15_000)
                .webhookTimeout(Duration.ofMillis(16))
                .webhookDestination("https://a.example")
                .webhookDestination("https://*.b.example/in")
                .definitions(Path.of("definitions.json"))
                .tlsCertificate(Path.of("chain.pem"))
                .tlsKey(Path.of("key.pem"))
                .tlsClientCa(Path.of("ca.pem"))
                .tlsClientCertificates(ClientCertificates.REQUIRED)
                .tlsUserFrom(CertificateName.COMMON_NAME));
    }

    @Test
    void theDefaultsThatAreShownAreTheBuilders() {
        for (Setting setting : Setting.values()) {
            setting.defaultText().ifPresent(text -> assertGives(defaults(), new SettingValue(setting, text, "help")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uFEFFhistory-size = '1KiB'", "# note\r\n\thistory-size=\"1 kib\"  \r\n\r\n"})
    void aFileReadsTheSameHoweverItWasSaved(String text) throws IOException {
        useFile(text);
        assertGives(defaults().historySize(1024));
    }

    @Test
    void aFileInAnotherEncodingIsRefusedWithTheRemedy() throws IOException {
        Files.writeString(useFile(""), "max-queues = 1", UTF_16);
        assertThatThrownBy(this::configure).hasMessageEndingWith("save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            histroy_size = 1      | line 2: unknown key 'histroy_size'; the nearest known one is 'history-size'
            port = 1              | line 2: unknown key 'port'; the nearest known one is 'amqp-port'
            history-size = 10GiB  | line 2 is not valid TOML
            [broker]              | line 2: 'broker' is a table
            max-queues = [1, 2]   | line 2): must be a text in quotes or a whole number
            max-channels = 0      | line 2): must be from 1 to 65535, not 0
            data = ''             | line 2): must not be empty
            config = 'other.toml' | line 2: config is a flag or a variable
            admin-user = 'ada'    | line 2) needs admin-password-file as well
            tls-user-from = 'cn'  | line 2): must be one of distinguished-name, common-name
            webhook-destination = '*' | line 2): must begin with http:// or https://
            """)
    void aMistakeInTheFileIsNamedWithItsLine(String line, String message) throws IOException {
        useFile("# Waypost\n" + line);
        assertThatThrownBy(this::configure)
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining("waypost.toml " + message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\r\n", "hunter2\nhunter3\n"})
    void aPasswordFileWithoutExactlyOneLineIsRefusedAndNotShown(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("secret"), text);
        environment.putAll(Map.of("WAYPOST_ADMIN_USER", "ada", "WAYPOST_ADMIN_PASSWORD_FILE", file.toString()));
        assertThatThrownBy(this::configure)
                .hasMessageStartingWith("invalid admin-password-file")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void theKeysPasswordIsReadFromItsFile() throws IOException {
        environment.put(
                "WAYPOST_TLS_KEY_PASSWORD_FILE",
                Files.writeString(folder.resolve("secret"), "hunter2\r\n").toString());
        assertGives(defaults().tlsKeyPassword("hunter2"));
    }

    @Test
    void aNameThatTheLocaleGarbledIsRefused() {
        assertThatThrownBy(() -> configure(new SettingValue(Setting.VHOST, "b\uFFFD\uFFFDro", "flag")))
                .hasMessageContaining("set LC_ALL=C.UTF-8");
    }

    @Test
    void whatKubernetesSetsForServicesIsIgnoredInSilence() {
        environment.putAll(Map.of(
                "WAYPOST_PORT", "tcp://10.0.0.1:5672",
                "WAYPOST_AMQP_PORT", "tcp://10.0.0.2:5672",
                "WAYPOST_SERVICE_HOST", "10.0.0.1",
                "WAYPOST_SERVICE_PORT_AMQP", "5672",
                "WAYPOST_PORT_5672_TCP_PROTO", "tcp"));
        assertGives(defaults());
        assertThat(new EnvironmentSettings(environment).warnings()).isEmpty();
    }

    @Test
    void anUnknownVariableIsAWarningThatNamesTheNearest() {
        assertThat(new EnvironmentSettings(Map.of("WAYPOST_DATA_DIR", "x", "HOME", "y")).warnings())
                .containsExactly(
                        "ignoring unknown variable 'WAYPOST_DATA_DIR'; the nearest known one is 'WAYPOST_DATA'");
    }

    @Test
    void rabbitMqsVariablesSetUpANewFolderOnly() throws Exception {
        environment.putAll(Map.of(
                "WAYPOST_DATA",
                folder.toString(),
                "WAYPOST_AMQP_PORT",
                "0",
                "WAYPOST_HTTP_PORT",
                "0",
                "WAYPOST_LOGIN_TIMEOUT",
                "60s",
                "RABBITMQ_DEFAULT_USER",
                "ada",
                "RABBITMQ_DEFAULT_PASS",
                " pass word",
                "RABBITMQ_DEFAULT_VHOST",
                "shop"));
        configure().start().close();
        environment.putAll(Map.of("RABBITMQ_DEFAULT_PASS", "later", "RABBITMQ_DEFAULT_VHOST", "later"));

        try (Waypost broker = configure().start()) {
            var factory = new ConnectionFactory();
            factory.setPort(broker.amqpAddress().getPort());
            factory.setHandshakeTimeout(120_000);
            assertThatThrownBy(factory::newConnection).isInstanceOf(AuthenticationFailureException.class);
            factory.setUsername("ada");
            factory.setPassword(" pass word");
            factory.setVirtualHost("shop");
            factory.newConnection().close();
            factory.setVirtualHost("later");
            assertThatThrownBy(factory::newConnection).rootCause().hasMessageContaining("vhost later not found");
        }
    }

    @Test
    void rabbitMqsUserGetsNoWellKnownPasswordAndItsOtherVariablesAreNamed() {
        environment.putAll(Map.of(
                "RABBITMQ_DEFAULT_USER", "ada", "RABBITMQ_NODE_PORT", "5673", "RABBITMQ_HOST", "an application's"));

        assertThatThrownBy(this::configure)
                .hasMessage("admin-user (variable RABBITMQ_DEFAULT_USER) needs admin-password-file as well");
        assertThat(new EnvironmentSettings(environment).warnings())
                .containsExactly("ignoring RabbitMQ's variable RABBITMQ_NODE_PORT; use WAYPOST_AMQP_PORT");
    }

    @Test
    void aRabbitMqConfIsNamedWithTheSettingForEachKeyAndNoValue() throws IOException {
        useFile(
                "# channel_max = 1\r\nlisteners.tcp.default = 5672\r\n  default_pass=hunter2\r\nraft.wal_max_size_bytes = 1\r\n");
        assertThatThrownBy(this::configure)
                .hasMessageContaining("waypost.toml is a rabbitmq.conf")
                .hasMessageEndingWith(
                        "use: listeners.tcp.default -> amqp-port and bind; default_pass -> admin-password-file; raft.wal_max_size_bytes -> no setting");

        useFile("[\n  {rabbit, [{tcp_listeners, [5672]}]}\n].");
        assertThatThrownBy(this::configure).hasMessageContaining("in Erlang terms");
    }

    private static Waypost.Builder defaults() {
        return Waypost.builder().httpPort(15672);
    }

    private Path useFile(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("waypost.toml"), text);
        environment.put("WAYPOST_CONFIG", file.toString());
        return file;
    }

    private Waypost.Builder configure(SettingValue... flags) {
        return new Configuration(List.of(flags), new EnvironmentSettings(environment)).toBuilder();
    }

    private void assertGives(Waypost.Builder expected, SettingValue... flags) {
        assertThat(configure(flags)).usingRecursiveComparison().isEqualTo(expected);
    }
}
