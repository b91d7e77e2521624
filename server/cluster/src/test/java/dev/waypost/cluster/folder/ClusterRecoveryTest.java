package dev.waypost.cluster.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ClusterRecoveryTest {
    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    @TempDir
    Path folder;

    @Test
    void theSurvivorThatReachesFurthestBeginsANewClusterWithEverything() throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            TestNode lost = cluster.startAll();
            TestNode behind = cluster.followers().get(0);
            TestNode survivor = cluster.followers().get(1);
            behind.stop();
            SampleBrokerState sample = new SampleBrokerState(lost);
            assertThatThrownBy(() -> ClusterRecovery.recover(survivor.folder)).hasMessageContaining("is locked");
            survivor.stop();
            lost.wipe();

            ClusterRecovery.LastEntry furthest = ClusterRecovery.inspect(survivor.folder);
            assertThat(furthest.index())
                    .isGreaterThan(ClusterRecovery.inspect(behind.folder).index());
            assertThat(ClusterRecovery.recover(survivor.folder)).isEqualTo(furthest);
            behind.wipe();
            cluster.startAll();
            cluster.makeLeader(lost);

            sample.expectAt(lost);
        }
    }

    @Test
    void aFolderThatIsNoNodesIsRefusedAndLeftAlone() {
        assertThatThrownBy(() -> ClusterRecovery.recover(folder))
                .hasMessageContaining("is not the data folder of a cluster's node");
        assertThat(folder).isEmptyDirectory();
    }
}
