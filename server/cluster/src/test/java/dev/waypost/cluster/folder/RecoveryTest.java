package dev.waypost.cluster.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.cluster.fixture.Estate;
import dev.waypost.cluster.fixture.NodeLog;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class RecoveryTest {
    @RegisterExtension
    static final NodeLog log = new NodeLog();

    @TempDir
    Path folder;

    @Test
    void theSurvivorThatReachesFurthestBeginsANewClusterWithEverything() throws Exception {
        try (var cluster = TestCluster.ofThree(folder)) {
            TestNode lost = cluster.startAll();
            TestNode behind = cluster.followers().get(0);
            TestNode survivor = cluster.followers().get(1);
            behind.stop();
            Estate estate = new Estate(lost);
            assertThatThrownBy(() -> Recovery.recover(survivor.folder)).hasMessageContaining("is locked");
            survivor.stop();
            lost.wipe();

            Recovery.Reach furthest = Recovery.inspect(survivor.folder);
            assertThat(furthest.index())
                    .isGreaterThan(Recovery.inspect(behind.folder).index());
            assertThat(Recovery.recover(survivor.folder)).isEqualTo(furthest);
            behind.wipe();
            cluster.startAll();
            cluster.makeLeader(lost);

            estate.expectAt(lost);
        }
    }

    @Test
    void aFolderThatIsNoNodesIsRefusedAndLeftAlone() {
        assertThatThrownBy(() -> Recovery.recover(folder))
                .hasMessageContaining("is not the data folder of a cluster's node");
        assertThat(folder).isEmptyDirectory();
    }
}
