package dev.waypost.cluster.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.ReleasedPeerPort;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.store.OfflineStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The folders are those of three nodes of release 0.1, with numbered messages in the queue "orders". In "stopped" they
 * were stopped in order after 40 messages. In "power-cut", a and b then took 20 more without c, were killed, and lost
 * the unsynced ends of their journals, so that the last 15 are only in Ratis's log.
 */
class FolderUpgradeTest {
    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    @TempDir
    Path folder;

    @BeforeEach
    void unpack() throws IOException {
        try (var zip = new ZipInputStream(FolderUpgradeTest.class.getResourceAsStream("/cluster-0.1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.isDirectory()) {
                    Files.createDirectories(folder.resolve(entry.getName()));
                } else {
                    Files.copy(zip, folder.resolve(entry.getName()));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"stopped, 40", "power-cut, 60"})
    void aClusterOfTheReleaseOpensWhole(String name, int count) throws Exception {
        try (var cluster = TestCluster.ofThree(folder.resolve(name))) {
            cluster.startAll();
            cluster.makeLeader(cluster.node("c"));

            expectOrders(cluster.node("c"), count);
            cluster.nodes()
                    .forEach(node ->
                            assertThat(node.folder.resolve("cluster/raft")).doesNotExist());
        }
    }

    @Test
    void aFolderStaysAsItIsWhileAPeerRunsTheRelease() throws Exception {
        try (var cluster = TestCluster.ofThree(folder.resolve("stopped"))) {
            TestNode early = cluster.node("c");
            try (var release =
                    new ReleasedPeerPort(NodeAddress.parse(cluster.node("a").address()))) {
                release.start();
                early.start();

                log.awaitLine("waiting to upgrade the data folder: a: it is no Waypost node, or it runs Waypost 0.1");
                assertThat(early.folder.resolve("cluster/mark")).exists();
                assertThat(early.folder.resolve("cluster/log")).doesNotExist();
            }

            TestCluster.eventually()
                    .untilAsserted(() ->
                            assertThat(early.folder.resolve("cluster/log")).exists());
        }
    }

    @Test
    void aSurvivorOfTheReleaseIsRecoveredWithWhatOnlyItsRaftLogHad() throws Exception {
        try (var cluster = TestCluster.ofThree(folder.resolve("power-cut"))) {
            TestNode survivor = cluster.node("a");
            ClusterRecovery.LastEntry last = ClusterRecovery.inspect(survivor.folder);
            assertThat(survivor.folder.resolve("cluster/mark")).exists();
            assertThat(last.term())
                    .isGreaterThan(
                            ClusterRecovery.inspect(cluster.node("c").folder).term());

            assertThat(ClusterRecovery.recover(survivor.folder)).isEqualTo(last);
            survivor.startStandalone();
            expectOrders(survivor, 60);
        }
    }

    @Test
    void anUpgradeThatWasInterruptedLeavesTheTailUncommitted() throws Exception {
        Path node = folder.resolve("power-cut/a");
        Path ratis = folder.resolve("ratis");
        byte[] mark = Files.readAllBytes(node.resolve("cluster/mark"));
        try (Stream<Path> files = Files.walk(node.resolve("cluster/raft"))) {
            for (Path file : files.toList()) {
                Files.copy(file, ratis.resolve(node.resolve("cluster/raft").relativize(file)));
            }
        }
        List<Object> upgraded = open(node);

        // As if the old files had not been deleted yet.
        Files.move(ratis, node.resolve("cluster/raft"));
        Files.write(node.resolve("cluster/mark.old"), mark);
        assertThat(open(node)).isEqualTo(upgraded);
    }

    private static List<Object> open(Path node) throws IOException {
        try (NodeFolder files = new NodeFolder(node);
                JournalLog opened = files.openLog(OfflineStore.SETTINGS)) {
            assertThat(opened.lastIndex() - opened.committed().index()).isGreaterThanOrEqualTo(15);
            return List.of(
                    opened.committed(), opened.lastIndex(), files.raftFiles().vote());
        }
    }

    private static void expectOrders(TestNode node, int count) throws Exception {
        Channel channel = node.channel();
        for (int i = 0; i < count; i++) {
            GetResponse got = channel.basicGet("orders", true);
            assertThat(new String(got.getBody(), UTF_8))
                    .isEqualTo("order " + i + " ".repeat(i % 10 == 9 ? 200_000 : 0));
        }
        assertThat(channel.basicGet("orders", true)).isNull();
    }
}
