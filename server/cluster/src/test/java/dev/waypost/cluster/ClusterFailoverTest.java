package dev.waypost.cluster;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.cluster.fixture.BackgroundPublisher;
import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ClusterFailoverTest extends SharedCluster {
    @Test
    void aFollowerThatTakesOverHasEverything() throws Exception {
        SampleBrokerState sample = new SampleBrokerState(cluster.follower());

        cluster.leader().stop();

        sample.expectAt(cluster.leader());
    }

    @Test
    void aFormerLeaderThatLeadsAgainHasWhatHappenedInBothTerms() throws Exception {
        TestNode first = cluster.leader();
        SampleBrokerState own = new SampleBrokerState(first);
        cluster.makeLeader(cluster.follower());
        SampleBrokerState followed = new SampleBrokerState(first);

        cluster.makeLeader(first);

        own.expectAt(first);
        followed.expectAt(first);
    }

    @Test
    void aClusterThatWasStoppedAltogetherHasEverything() throws Exception {
        SampleBrokerState sample = new SampleBrokerState(cluster.leader());

        cluster.stopAll();

        sample.expectAt(cluster.startAll());
    }

    @Test
    void aNodeThatIsReadyReachesTheLeaderWithoutWaiting() throws Exception {
        cluster.stopAll();
        cluster.nodes().forEach(TestNode::start);

        for (TestNode node : cluster.nodes()) {
            assertThat(node.running().awaitReady()).isTrue();
            assertThat(node.readiness()).isEqualTo(200);
        }
    }

    @Test
    void aRollingRestartUnderLoadLosesNothing() throws Exception {
        try (BackgroundPublisher publisher = new BackgroundPublisher(cluster)) {
            for (TestNode node : cluster.nodes()) {
                node.stop();
                publisher.awaitMoreConfirms();
                cluster.startAll();
            }
            publisher.expectAllAt(cluster.leader());
        }
    }

    @Test
    void aLeaderThatStopsHandsOverAndTellsItsOwnClientsToReconnect() throws Exception {
        TestNode leader = cluster.leader();
        Connection own = leader.channel().getConnection();

        leader.stop();

        log.awaitLine("handing leadership to");
        assertThat(own.getCloseReason()).hasMessageContaining("reply-code=320");
    }

    @Test
    void aLeaderThatIsLeftAloneConfirmsAndDeliversNothingAndSaysSo() throws Exception {
        TestNode alone = cluster.leader();
        Channel channel = alone.channel();
        channel.queueDeclare("lonely", true, false, false, Map.of());
        List<String> heard = new CopyOnWriteArrayList<>();
        channel.addConfirmListener((tag, multiple) -> heard.add("confirm"), (tag, multiple) -> {});
        channel.basicConsume("lonely", true, (tag, delivery) -> heard.add("delivery"), tag -> {});

        cluster.followers().parallelStream().forEach(TestNode::stop);
        try {
            channel.basicPublish("", "lonely", MessageProperties.MINIMAL_PERSISTENT_BASIC, new byte[1]);
        } catch (ShutdownSignalException | IOException hasSteppedDown) {
            // On a slow machine it notices first.
        }

        eventually().until(() -> !channel.isOpen());
        assertThat(heard).isEmpty();
        eventually().until(alone::readiness, status -> status == 503);
        assertThat(alone.api().get("/health/ready").reason(503)).contains("minority");
        assertThat(alone.api().put("/api/vhosts/lonely", Map.of()).reason(503)).contains("cannot reach a leader");
        alone.api().get("/health/live").ok();
        assertThat(alone.metrics()).contains("waypost_cluster_node_has_leader{node=\"" + alone + "\"} 0");
    }
}
