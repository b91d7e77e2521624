package dev.waypost.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultSaslConfig;
import dev.waypost.CertificateName;
import dev.waypost.ClientCertificates;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import dev.waypost.http.tls.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both the ports for clients and the one for peers speak TLS. */
class ClusterTlsTest extends SharedCluster {
    private TestCertificate authority;
    private Path files;

    @Override
    protected void configure(Path folder) throws Exception {
        files = folder;
        authority = TestCertificate.authority("CN=Test authority");
        Path authorityFile = Files.writeString(folder.resolve("ca.pem"), authority.certificatePem());
        Path own = write(authority.issue("CN=node"));
        cluster.clientTls = authority.context(null);
        cluster.with(settings -> settings.tlsCertificate(own)
                .tlsClientCertificates(ClientCertificates.ACCEPTED)
                .tlsClientCa(authorityFile)
                .tlsUserFrom(CertificateName.COMMON_NAME)
                .clusterTlsCertificate(own)
                .clusterTlsCa(authorityFile));
    }

    @Test
    void aClientOfAFollowerLogsInByItsCertificate() throws Exception {
        TestNode follower = cluster.follower();
        NodeHttpClient api = follower.api();
        api.put("/api/users/billing", Map.of("password_hash", "", "tags", "")).ok();
        api.put("/api/permissions/%2F/billing", Map.of("configure", ".*", "write", ".*", "read", ".*"))
                .ok();
        byte[] body = new byte[200_000];
        new Random(1).nextBytes(body);

        Channel channel = logIn(follower, authority.issue("CN=billing"));
        channel.queueDeclare("invoices", true, false, false, Map.of());
        channel.basicPublish("", "invoices", null, body);

        assertThat(Arrays.mismatch(channel.basicGet("invoices", true).getBody(), body))
                .isNegative();
        JsonNode connection = api.get("/api/connections").ok().get(0);
        assertThat(connection.path("user").asText()).isEqualTo("billing");
        assertThat(connection.path("ssl").asBoolean()).isTrue();
    }

    @Test
    void aClientWithoutACertificateDoesNotGetTheFollowersIdentity() throws Exception {
        TestNode follower = cluster.follower();
        follower.api()
                .put("/api/users/node", Map.of("password_hash", "", "tags", ""))
                .ok();
        follower.api()
                .put("/api/permissions/%2F/node", Map.of("configure", "", "write", "", "read", ""))
                .ok();

        assertThatThrownBy(() -> logIn(follower, null)).isInstanceOf(AuthenticationFailureException.class);
    }

    @Test
    void aNodeWithTheSecretButAnotherAuthoritysCertificateIsKeptOut() throws Exception {
        TestNode node = cluster.follower();
        Path foreign = write(TestCertificate.authority("CN=Test authority").issue("CN=node"));
        node.stop();

        node.start(settings -> settings.clusterTlsCertificate(foreign));

        log.awaitLine("cannot reach %s at %s: TLS failed: ".formatted(node, node.address()));
        log.awaitLine("refusing a node at 127.0.0.1: TLS failed: ");
        assertThat(node.readiness()).isEqualTo(503);
        node.stop();
    }

    @Test
    void aNodeThatAloneHasACertificateSaysSo(@TempDir Path folder) throws Exception {
        try (var mixed = new TestCluster(folder, "secure", "plain")) {
            Path own = write(authority.issue("CN=node"));
            mixed.node("plain").start();
            mixed.node("secure")
                    .start(settings -> settings.clusterTlsCertificate(own).clusterTlsCa(files.resolve("ca.pem")));

            log.awaitLine("Either every node has a certificate from cluster-tls-ca, or none has");
        }
    }

    private Channel logIn(TestNode node, TestCertificate presented) throws Exception {
        SSLContext context = authority.context(presented);
        return node.channel(factory -> {
            factory.useSslProtocol(context);
            factory.setSaslConfig(DefaultSaslConfig.EXTERNAL);
        });
    }

    private Path write(TestCertificate testCertificate) throws IOException {
        return Files.writeString(
                Files.createTempFile(files, "node", ".pem"),
                testCertificate.certificatePem() + testCertificate.keyPem());
    }
}
