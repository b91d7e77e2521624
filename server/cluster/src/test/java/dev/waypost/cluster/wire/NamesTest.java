package dev.waypost.cluster.wire;

import dev.waypost.cluster.fixture.Estate;
import dev.waypost.cluster.fixture.NodeLog;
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
@EnabledIfSystemProperty(named = NamesTest.HOSTS_FILE, matches = ".+")
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs a second loopback address")
class NamesTest {
    static final String HOSTS_FILE = "jdk.net.hosts.file";

    @RegisterExtension
    static final NodeLog log = new NodeLog();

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
            Estate estate = new Estate(cluster.leader());
            Files.writeString(hosts, "127.0.0.2 c.test\n");
            cluster.startAll();
            cluster.makeLeader(wanderer);

            estate.expectAt(cluster.node("a"));
        }
    }
}
