package dev.waypost.cluster.peer;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.Relay;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestPeer;
import dev.waypost.store.codec.Encoder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Nodes that have the secret, and no certificates. */
class PeerEncryptionTest {
    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    private final NodeAddress a = TestPeer.freeAddress();
    private final NodeAddress b = TestPeer.freeAddress();

    @Test
    void noPasswordOrBodyCanBeReadOnTheWire(@TempDir Path folder) throws Exception {
        String body = "pay 100 to Alice;".repeat(10_000);
        try (var cluster = new TestCluster(folder, "a", "b");
                Relay toA = cluster.node("a").putBehindRelay();
                Relay toB = cluster.node("b").putBehindRelay()) {
            cluster.startAll();
            Channel channel = cluster.follower().channel();
            channel.queueDeclare("payments", true, false, false, Map.of());
            channel.basicPublish("", "payments", null, body.getBytes(UTF_8));
            channel.waitForConfirmsOrDie();

            String wire = toA.traffic() + toB.traffic();
            // The body has gone to the leader, and come back in its log.
            assertThat(wire.length()).isGreaterThan(2 * body.length());
            String basicLogin = Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8));
            assertThat(Stream.of("guest", basicLogin, "payments", "to Alice").filter(wire::contains))
                    .isEmpty();
        }
    }

    @Test
    void aWrongSecretIsRefusedClearlyOnBothSides() throws Exception {
        Map<String, NodeAddress> peers = Map.of("a", a, "b", b);
        try (var caller = new TestPeer("a", peers, TestPeer.SECRET);
                var called = new TestPeer("b", peers, "not what the other node knows")) {
            expectRefusal(caller, "b", "it does not have the same cluster secret");
            expectRefusal(called, "a", "it does not have the same cluster secret");
            log.awaitLine("refusing a node at 127.0.0.1: it does not have the same cluster secret");
        }
    }

    @Test
    void aRelayThatEndsTlsWithItsOwnKeyCannotPassTheProofOn() throws Exception {
        SSLContext own = contextWithAnotherKey();
        SSLServerSocket listener =
                (SSLServerSocket) own.getServerSocketFactory().createServerSocket();
        listener.setNeedClientAuth(true);
        try (var relay = new Relay(b, listener, own.getSocketFactory());
                var caller = new TestPeer("a", Map.of("a", a, "b", relay.address()), TestPeer.SECRET);
                var called = new TestPeer("b", Map.of("a", a, "b", b), TestPeer.SECRET)) {
            called.connector.serve(LinkPurpose.COPY, call -> call.answer(new Encoder()));

            expectRefusal(caller, "b", "it does not have the same cluster secret");

            assertThat(relay.traffic()).isNotEmpty().doesNotContain("COPY");
        }
    }

    /** A first handshake can time out on a loaded machine. */
    private static void expectRefusal(TestPeer caller, String to, String reason) {
        eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> caller.connector.call(to, LinkPurpose.COPY))
                        .hasMessage(reason));
    }

    private static SSLContext contextWithAnotherKey() throws Exception {
        EphemeralCertificate other = EphemeralCertificate.generate();
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("relay", other.key(), new char[0], new Certificate[] {other.certificate()});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
        return context;
    }
}
