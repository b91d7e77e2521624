package dev.waypost.cluster.membership;

import static dev.waypost.NodeVersions.followingUpTo;
import static dev.waypost.cluster.fixture.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.NodeHttpClient;
import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import dev.waypost.engine.api.fact.FeatureLevels;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The nodes pose as this version, and as a next one that follows one more level. */
class RollingUpgradeTest {
    private static final int OLD = FeatureLevels.MAX;
    private static final int NEW = OLD + 1;
    private static final String TOO_OLD =
            "follows feature levels up to %d, and the data is at level %d: upgrade Waypost there".formatted(OLD, NEW);

    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    @Test
    void theLevelRisesWithTheLastNodeAndThenKeepsOlderNodesOut(@TempDir Path folder) throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            TestNode a = cluster.node("a");
            TestNode b = cluster.node("b");
            TestNode c = cluster.node("c");
            // The founder is alone at first, and must not leave the others behind.
            a.start(followingUpTo(NEW));
            SampleBrokerState sample = new SampleBrokerState(cluster.startAll());
            expectLevels(a, OLD, NEW, OLD, OLD);

            upgrade(cluster, b);
            expectLevels(b, OLD, NEW, NEW, OLD);
            c.stop();
            expectLevels(b, OLD, NEW, NEW, 0);
            upgrade(cluster, c);
            expectLevels(c, NEW, NEW, NEW, NEW);

            c.stop();
            c.start();
            assertThatThrownBy(c.running()::awaitTermination).hasMessageContaining(TOO_OLD);
            log.awaitLine("stopping the node: this node " + TOO_OLD);
            upgrade(cluster, c);

            b.wipe();
            b.start();
            assertThatThrownBy(b.running()::awaitTermination).hasMessageContaining(TOO_OLD);
            assertThat(b.folder).isDirectoryNotContaining("glob:**/journal-*");
            upgrade(cluster, b);

            cluster.makeLeader(c);
            expectLevels(c, NEW, NEW, NEW, NEW);
            sample.expectAt(c);
        }
    }

    private static void upgrade(TestCluster cluster, TestNode node) {
        node.stop();
        node.start(followingUpTo(NEW));
        cluster.leader();
    }

    private static void expectLevels(TestNode asked, int level, Integer... maxOfEach) {
        eventually().untilAsserted(() -> {
            NodeHttpClient.Answer answer = asked.api().get("/api/cluster");
            assertThat(answer.status()).isEqualTo(200);
            assertThat(answer.ok()
                            .path("nodes")
                            .valueStream()
                            .map(node -> node.path("max_feature_level").asInt()))
                    .containsExactly(maxOfEach);
            assertThat(answer.ok().path("feature_level").asInt()).isEqualTo(level);
        });
    }
}
