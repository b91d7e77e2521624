package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.cluster.fixture.KeptConnection;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ThroughAFollowerTest extends SharedCluster {
    @Test
    void whatIsPublishedThroughOneFollowerIsConsumedThroughTheOther() throws Exception {
        Channel publisher = cluster.followers().get(0).channel();
        Channel consumer = cluster.followers().get(1).channel();
        BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
        publisher.queueDeclare("through", true, false, false, Map.of());
        consumer.basicConsume("through", true, (tag, delivery) -> received.add(delivery.getBody()), tag -> {});
        Random random = new Random(1);
        List<byte[]> bodies = new ArrayList<>();

        for (int size = 1; size <= 8 << 20; size *= 2) {
            byte[] body = new byte[size];
            random.nextBytes(body);
            bodies.add(body);
            publisher.basicPublish("", "through", MessageProperties.MINIMAL_PERSISTENT_BASIC, body);
        }

        publisher.waitForConfirmsOrDie();
        for (byte[] body : bodies) {
            assertThat(Arrays.mismatch(received.take(), body)).isNegative();
        }
    }

    @Test
    void theLeaderSeesTheClientsOwnAddressAndItsLeaving() throws Exception {
        TestNode follower = cluster.follower();
        AtomicReference<Socket> socket = new AtomicReference<>();
        follower.channel(factory -> factory.setSocketConfigurator(socket::set))
                .queueDeclare("mine", false, true, false, Map.of());
        NodeHttpClient api = cluster.leader().api();

        assertThat(api.get("/api/connections").ok()).anySatisfy(connection -> {
            assertThat(connection.path("peer_port").asInt())
                    .isEqualTo(socket.get().getLocalPort());
            assertThat(connection.path("port").asInt())
                    .isEqualTo(follower.running().amqpAddress().getPort());
        });
        api.get("/api/queues/%2F/mine").ok();
        socket.get().close();
        eventually().until(() -> api.get("/api/queues/%2F/mine").status() == 404);
    }

    @Test
    void aRemoteGuestIsRefusedByEveryNode() throws Exception {
        InetAddress remote = ownAddressBeyondLoopback();

        for (TestNode node : cluster.nodes()) {
            assertThatThrownBy(() -> node.channel(factory ->
                            factory.setSocketConfigurator(socket -> socket.bind(new InetSocketAddress(remote, 0)))))
                    .isInstanceOf(AuthenticationFailureException.class);
            assertThat(statusOfGuest(node, remote)).isEqualTo(401);
            assertThat(statusOfGuest(node, InetAddress.getLoopbackAddress())).isEqualTo(200);
        }
    }

    @Test
    void theLeadersMetricsShowRolesAndLag() throws Exception {
        TestNode leader = cluster.leader();
        TestNode follower = cluster.follower();
        String lag = "waypost_cluster_member_lag{member=\"" + follower + "\"} ";
        String role = "waypost_cluster_member_role{member=\"" + follower + "\",role=\"%s\"} 1";

        eventually()
                .untilAsserted(() -> assertThat(leader.metrics())
                        .contains(
                                "waypost_cluster_node_is_leader{node=\"" + leader + "\"} 1",
                                role.formatted("follower"),
                                lag + "0"));

        follower.stop();
        leader.api().put("/api/vhosts/missed", Map.of()).ok();

        eventually()
                .untilAsserted(() -> assertThat(leader.metrics())
                        .contains(role.formatted("unreachable"), lag)
                        .doesNotContain(lag + "0"));
    }

    private static int statusOfGuest(TestNode node, InetAddress from) throws IOException {
        try (var connection = new KeptConnection(node, from)) {
            return connection.call("GET", "/api/whoami", "").status();
        }
    }

    /** A socket that is bound to it can still call loopback, so no node has to listen beyond that. */
    private static InetAddress ownAddressBeyondLoopback() throws IOException {
        return NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> address instanceof Inet4Address && !address.isLoopbackAddress())
                .findFirst()
                .orElseGet(() -> abort("this machine has no IPv4 address but loopback"));
    }
}
