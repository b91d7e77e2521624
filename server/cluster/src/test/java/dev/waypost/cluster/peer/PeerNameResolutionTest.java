package dev.waypost.cluster.peer;

import dev.waypost.cluster.fixture.CapturedNodeLog;
import dev.waypost.cluster.fixture.SampleBrokerState;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The build has this JVM look names up in a file, and remember none. */
@EnabledIfSystemProperty(named = PeerNameResolutionTest.HOSTS_FILE, matches = ".+")
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs a second loopback address")
class PeerNameResolutionTest {
    static final String HOSTS_FILE = "jdk.net.hosts.file";

    @RegisterExtension
    static final CapturedNodeLog log = new CapturedNodeLog();

    @Test
    void aPeersNameMayResolveLateAndThenChangeItsAddress(@TempDir Path folder) throws Exception {
        Path hosts = Files.writeString(Path.of(System.getProperty(HOSTS_FILE)), "");
        try (var cluster = TestCluster.ofThree(folder)) {
            TestNode wanderer = cluster.node("c");
            wanderer.setHost("c.test");
            cluster.node("a").start();
            cluster.node("b").start();
            log.awaitLine("c at " + wanderer.address() + ": its host's name does not resolve");

            Files.writeString(hosts, "127.0.0.1 c.test\n");
            cluster.startAll();
            wanderer.stop();
            SampleBrokerState sample = new SampleBrokerState(cluster.leader());
            Files.writeString(hosts, "127.0.0.2 c.test\n");
            cluster.startAll();
            cluster.makeLeader(wanderer);

            sample.expectAt(cluster.node("a"));
        }
    }
}
