package dev.waypost.cluster.membership;

import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.WaypostException;
import dev.waypost.cluster.fixture.BackgroundPublisher;
import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class MembershipTest {
    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    @TempDir
    Path folder;

    @Test
    void theFolderOfABrokerOnItsOwnBecomesTheFirstMember() throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            TestNode single = cluster.node("b");
            single.startStandalone();
            SampleBrokerState sample = new SampleBrokerState(single);
            single.stop();

            cluster.startAll();
            single.stop();

            sample.expectAt(cluster.leader());
            assertThatThrownBy(single::startStandalone)
                    .isInstanceOf(WaypostException.class)
                    .hasMessageContaining("cluster");
        }
    }

    @Test
    void twoFoldersWithDataFoundNoCluster() throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            for (TestNode node : cluster.nodes().subList(0, 2)) {
                node.startStandalone();
                node.stop();
            }

            cluster.nodes().forEach(TestNode::start);

            log.awaitLine("only one node can bring its data into a new cluster, but a and b have some");
            assertThat(cluster.node("a").readiness()).isEqualTo(503);
        }
    }

    @Test
    void anEmptyFolderFoundsNoClusterAlone() {
        TestNode node = new TestCluster(folder, "a").node("a");

        node.start();

        assertThatThrownBy(node.running()::awaitTermination).hasMessageContaining("needs other peers than itself");
    }

    @Test
    void everyNodeIsReplacedUnderLoadAndNothingIsLost() throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            SampleBrokerState sample = new SampleBrokerState(cluster.startAll());
            try (BackgroundPublisher publisher = new BackgroundPublisher(cluster)) {
                add(cluster, "d");
                add(cluster, "e");
                assertThat(cluster.roles()).containsOnlyKeys("a", "b", "c", "d", "e");
                cluster.makeLeader(cluster.node("d"));
                for (String name : List.of("a", "b", "c")) {
                    cluster.node("e").api().delete("/api/cluster/nodes/" + name).ok();
                    cluster.discard(cluster.node(name));
                    publisher.awaitMoreConfirms();
                }
                add(cluster, "f");
                cluster.node("d").stop();

                assertThat(cluster.leader().name).isIn("e", "f");
                assertThat(cluster.roles()).containsOnlyKeys("d", "e", "f");
                publisher.expectAllAt(cluster.node("f"));
            }
            sample.expectAt(cluster.node("f"));
        }
    }

    @Test
    void aChangeThatCannotWorkIsRefusedWithItsReason() throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            TestNode leader = cluster.startAll();
            TestNode dead = cluster.followers().get(0);
            TestNode alive = cluster.followers().get(1);
            NodeHttpClient api = alive.api();
            dead.stop();
            eventually().until(cluster::roles, roles -> "unreachable".equals(roles.get(dead.name)));

            assertThat(api.put("/api/cluster/nodes/" + alive, Map.of("address", alive.address()))
                            .reason(400))
                    .contains("is a member already");
            assertThat(api.put("/api/cluster/nodes/d", Map.of("address", "no port"))
                            .reason(400))
                    .contains("HOST:PORT");
            assertThat(api.delete("/api/cluster/nodes/nobody").reason(404)).contains("no node 'nobody'");
            assertThat(api.delete("/api/cluster/nodes/" + leader).reason(400)).contains("transfer leadership first");
            assertThat(api.delete("/api/cluster/nodes/" + alive).reason(400)).contains("no majority");
            assertThat(api.post("/api/cluster/transfer", Map.of("to", dead.name))
                            .reason(400))
                    .contains("unreachable");
            assertThat(api.get("/api/health/checks/node-is-quorum-critical").status())
                    .isEqualTo(503);

            api.delete("/api/cluster/nodes/" + dead).ok();
            assertThat(cluster.roles()).containsOnlyKeys(leader.name, alive.name);
        }
    }

    private static void add(TestCluster cluster, String name) throws IOException {
        NodeHttpClient api = cluster.follower().api();
        TestNode node = cluster.newNode(name);
        node.start();
        api.put("/api/cluster/nodes/" + name, Map.of("address", node.address())).ok();
        cluster.leader();
    }
}
