package dev.waypost.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PeerAdmissionTest extends SharedCluster {
    @TempDir
    Path elsewhere;

    @Test
    void aMemberWithAnotherSecretIsKeptOut() throws Exception {
        TestNode node = cluster.follower();
        node.stop();

        node.start(settings -> settings.clusterSecret("not what the other nodes know"));

        log.awaitLine("refusing a node at 127.0.0.1: it does not have the same cluster secret");
        log.awaitLine(
                "cannot reach %s at %s: it does not have the same cluster secret".formatted(node, node.address()));
        assertThat(node.readiness()).isEqualTo(503);
        node.stop();
    }

    @Test
    void aNodeThatWasNotAddedGetsNoDataAndIsToldWhatToDo() throws Exception {
        TestNode stranger = cluster.newNode("stranger");

        stranger.start();

        log.awaitLine("stranger is no member; `waypost cluster add stranger HOST:PORT` makes it one");
        assertThat(stranger.readiness()).isEqualTo(503);
        assertThat(stranger.folder).isDirectoryNotContaining("glob:**/journal-*");
        assertThat(cluster.roles()).containsOnlyKeys("a", "b", "c");
        cluster.discard(stranger);
    }

    @Test
    void aNodeOfAnotherClusterIsKeptOutEvenWithTheSameNameAndSecret() throws Exception {
        TestNode node = cluster.follower();
        node.stop();
        try (var other = new TestCluster(elsewhere, node.name)) {
            TestNode namesake = other.node(node.name);
            namesake.startStandalone();
            namesake.api().put("/api/vhosts/foreign", Map.of()).ok();
            namesake.stop();
            other.startAll();
        }

        node.start(settings -> settings.dataDirectory(elsewhere.resolve(node.name)));

        log.awaitLine("belong to different clusters");
        node.stop();
        assertThat(cluster.leader().api().get("/api/vhosts/foreign").status()).isEqualTo(404);
    }

    @Test
    void aNodeDoesNotStartWithAnotherMembersFolder() throws IOException {
        List<TestNode> followers = cluster.followers();
        TestNode owner = followers.get(0);
        TestNode other = followers.get(1);
        cluster.stopAll();

        assertThatThrownBy(() -> other.start(settings -> settings.dataDirectory(owner.folder)))
                .hasMessageContaining("belongs to node %s, not %s", owner, other);
    }

    @Test
    void aFolderWithDataOfItsOwnIsNotOverwrittenByJoining() throws Exception {
        TestNode node = cluster.newNode("single");
        node.startStandalone();
        SampleBrokerState sample = new SampleBrokerState(node);
        node.stop();

        node.start();

        assertThatThrownBy(node.running()::awaitTermination).hasMessageContaining("a node joins with an empty folder");
        node.startStandalone();
        sample.expectAt(node);
        cluster.discard(node);
    }

    @Test
    void aClientThatMistakesThePortForPeersIsDropped() throws Exception {
        TestNode leader = cluster.leader();
        URI port = URI.create("tcp://" + leader.address());

        try (var socket = new Socket(port.getHost(), port.getPort())) {
            socket.getOutputStream().write("AMQP\0\0\11\1".getBytes(UTF_8));
            // At most an alert of TLS.
            assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThanOrEqualTo(7);
        }
        assertThat(leader.readiness()).isEqualTo(200);
    }
}
