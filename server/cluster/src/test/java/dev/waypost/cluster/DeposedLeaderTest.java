package dev.waypost.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.rabbitmq.client.Channel;
import dev.waypost.cluster.fixture.SharedCluster;
import dev.waypost.cluster.fixture.TestCluster;
import dev.waypost.cluster.fixture.TestNode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** A deposed leader replaces its broker within the process, so whatever the old broker keeps would pile up. */
class DeposedLeaderTest extends SharedCluster {
    private static final Pattern BROKER_THREAD = Pattern.compile("(waypost-\\d+)-.*");
    private static final Pattern STATE_COUNT = Pattern.compile("(\\d+) +\\d+ +dev.waypost.engine.DurableState\\s");

    /** Of other tests in this JVM. */
    private long otherStates;

    private long otherBrokers;

    @Override
    protected void configure(Path folder) throws JMException {
        otherStates = statesOnTheHeap();
        otherBrokers = brokersWithThreads();
    }

    @Test
    void changesOfLeaderLeaveNoStateThreadOrFileOfAnEarlierBroker() throws Exception {
        Channel channel = cluster.node("a").channel();
        channel.queueDeclare("q", true, false, false, null);
        channel.basicConsume("q", false, (tag, delivery) -> {}, tag -> {});

        for (int i = 0; i < 3; i++) {
            channel.basicPublish("", "q", null, new byte[1]);
            channel.waitForConfirmsOrDie();
            cluster.leader().api().get("/api/queues").ok();
            List<TestNode> nodes = cluster.nodes();
            cluster.makeLeader(nodes.get((nodes.indexOf(cluster.leader()) + 1) % nodes.size()));
        }

        TestCluster.eventually().untilAsserted(() -> {
            assertThat(brokersWithThreads()).isLessThanOrEqualTo(otherBrokers + 3);
            assertThat(statesOnTheHeap()).isBetween(3L, otherStates + 3);
        });
        cluster.stopAll();
        assertThat(openFilesIn(cluster.node("a").folder.getParent())).isEmpty();
    }

    private static long brokersWithThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(thread -> BROKER_THREAD.matcher(thread.getName()))
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .distinct()
                .count();
    }

    private static long statesOnTheHeap() throws JMException {
        Object histogram = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {new String[0]},
                        new String[] {String[].class.getName()});
        return STATE_COUNT
                .matcher(histogram.toString())
                .results()
                .mapToLong(line -> Long.parseLong(line.group(1)))
                .sum();
    }

    private static List<Path> openFilesIn(Path folder) throws IOException {
        Path descriptors = Path.of("/proc/self/fd");
        assumeThat(descriptors).as("Linux's list of open files").isDirectory();
        List<Path> open = new ArrayList<>();
        try (DirectoryStream<Path> links = Files.newDirectoryStream(descriptors)) {
            for (Path link : links) {
                try {
                    open.add(Files.readSymbolicLink(link));
                } catch (NoSuchFileException closedMeanwhile) {
                    // It is not open.
                }
            }
        }
        Path real = folder.toRealPath();
        return open.stream().filter(file -> file.startsWith(real)).toList();
    }
}
