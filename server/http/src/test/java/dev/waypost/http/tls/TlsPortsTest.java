package dev.waypost.http.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultSaslConfig;
import dev.waypost.CertificateName;
import dev.waypost.ClientCertificates;
import dev.waypost.http.fixture.HttpTestBroker;
import dev.waypost.http.fixture.TestApiClient;
import dev.waypost.http.route.Reply;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsPortsTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    private TestCertificate authority;
    private Path authorityFile;

    @BeforeEach
    void giveTheBrokerACertificate(@TempDir Path folder) throws Exception {
        authority = TestCertificate.authority("CN=Test authority");
        TestCertificate server = authority.issue("CN=broker");
        authorityFile = Files.writeString(folder.resolve("ca.pem"), authority.certificatePem());
        broker.settings()
                .tlsCertificate(Files.writeString(folder.resolve("chain.pem"), server.certificatePem()))
                .tlsKey(Files.writeString(folder.resolve("key.pem"), server.keyPem()));
    }

    @Test
    void bothPortsSpeakTls() throws Exception {
        byte[] body = new byte[5 << 20];
        new Random(1).nextBytes(body);
        Channel channel = amqp(null, false).createChannel();
        channel.queueDeclare("orders", true, false, false, Map.of());
        channel.basicPublish("", "orders", null, body);

        assertThat(channel.basicGet("orders", true).getBody()).isEqualTo(body);
        assertThat(https(null).get("/api/connections").json().at("/0/ssl").asBoolean())
                .isTrue();
        assertThat(broker.running().amqpUri()).hasScheme("amqps");
        assertThat(broker.running().httpUri()).hasScheme("https");
        assertThat(https(null)
                        .get("/api/health/checks/certificate-expiration/0/days")
                        .status())
                .isEqualTo(200);
        assertThat(https(null)
                        .get("/api/health/checks/certificate-expiration/1/days")
                        .status())
                .isEqualTo(503);
    }

    @Test
    void aClientWithoutTlsIsRefusedAndTheLogSaysWhy() {
        URI plain = URI.create("http://" + broker.running().httpUri().getAuthority());

        assertThatThrownBy(broker::channel).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> TestApiClient.at(plain).get("/health/live")).hasCauseInstanceOf(IOException.class);
        awaitLogged("it does not speak TLS, and this port does");
    }

    @Test
    void aClientThatNeverFinishesItsHandshakeIsDropped() throws Exception {
        broker.settings().loginTimeout(Duration.ofMillis(100));
        InetSocketAddress address = broker.running().amqpAddress();
        try (var silent = new java.net.Socket(address.getAddress(), address.getPort())) {
            silent.setSoTimeout(30_000);
            // At most an alert comes before the end.
            assertThat(silent.getInputStream().readAllBytes()).hasSizeLessThan(32);
        }
    }

    @Test
    void aStopTellsClientsWhyOverTls() throws Exception {
        Connection connection = amqp(null, false);
        broker.running().close();

        await().until(() -> !connection.isOpen());
        assertThat(connection.getCloseReason()).hasMessageContaining("reply-code=320");
    }

    @Test
    void whereCertificatesAreRequiredOnlyThoseOfTheAuthorityGetIn() throws Exception {
        askForCertificates(ClientCertificates.REQUIRED);
        TestCertificate known = authority.issue("CN=billing");
        TestCertificate forged = TestCertificate.authority("CN=Test authority").issue("CN=billing");

        assertThat(amqp(known, false).isOpen()).isTrue();
        https(known).get("/api/overview").ok();
        for (TestCertificate refused : Arrays.asList(null, forged)) {
            assertThatThrownBy(() -> amqp(refused, false)).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> https(refused).get("/api/overview")).hasCauseInstanceOf(IOException.class);
        }
        awaitLogged("TLS failed");
    }

    @Test
    void whereCertificatesAreAcceptedAPasswordDoesWithoutOneButExternalDoesNot() throws Exception {
        askForCertificates(ClientCertificates.ACCEPTED);

        assertThat(amqp(null, false).isOpen()).isTrue();
        https(null).get("/api/overview").ok();
        assertThatThrownBy(() -> amqp(null, true))
                .isInstanceOf(AuthenticationFailureException.class)
                .hasMessageContaining("Login was refused using authentication mechanism EXTERNAL");
        awaitLogged("EXTERNAL needs a client certificate");
        TestCertificate forged = TestCertificate.authority("CN=Test authority").issue("CN=guest");
        assertThatThrownBy(() -> amqp(forged, false)).isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DISTINGUISHED_NAME | EMAILADDRESS=b@example.com,CN=billing\\, eu,O=Example",
                "COMMON_NAME        | billing, eu"
            })
    void externalLogsInTheUserThatTheCertificateNames(CertificateName source, String user) throws Exception {
        askForCertificates(ClientCertificates.ACCEPTED);
        broker.settings().tlsUserFrom(source);
        TestCertificate client = authority.issue("EMAILADDRESS=b@example.com, CN=billing\\, eu, O=Example");
        assertThatThrownBy(() -> amqp(client, true)).isInstanceOf(AuthenticationFailureException.class);

        TestApiClient api = https(null);
        api.put("/api/users/" + Reply.percentEncode(user), Map.of("password_hash", "", "tags", ""))
                .ok();
        api.put("/api/permissions/%2F/" + Reply.percentEncode(user), Map.of("configure", "", "write", "", "read", ""))
                .ok();
        amqp(client, true);

        JsonNode connection = api.get("/api/connections").json().get(0);
        assertThat(connection.path("user").asText()).isEqualTo(user);
        assertThat(connection.path("auth_mechanism").asText()).isEqualTo("EXTERNAL");
    }

    @Test
    void externalIsNotOfferedWhereNoCertificateIsAskedFor() {
        assertThatThrownBy(() -> amqp(authority.issue("CN=guest"), true))
                .hasMessageContaining("No compatible authentication mechanism");
    }

    private void askForCertificates(ClientCertificates mode) {
        broker.settings().tlsClientCertificates(mode).tlsClientCa(authorityFile);
    }

    private Connection amqp(TestCertificate presented, boolean external) throws Exception {
        SSLContext context = authority.context(presented);
        return broker.connect(factory -> {
            factory.useSslProtocol(context);
            factory.enableHostnameVerification();
            factory.setSaslConfig(external ? DefaultSaslConfig.EXTERNAL : DefaultSaslConfig.PLAIN);
        });
    }

    private TestApiClient https(TestCertificate presented) throws Exception {
        HttpClient client =
                HttpClient.newBuilder().sslContext(authority.context(presented)).build();
        return new TestApiClient(broker.running().httpUri(), client, Map.of()).as("guest", "guest");
    }

    private void awaitLogged(String text) {
        await().until(() -> broker.log().lines().stream().anyMatch(line -> line.contains(text)));
    }
}
