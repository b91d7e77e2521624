package dev.waypost.bench.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.QueueLength;
import dev.waypost.bench.SeededBodies;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures how often each node of a cluster writes a body to its disk. */
@Command(name = "cluster-writes", description = "Counts the bytes that each node writes for each byte of the bodies.")
public final class DiskWritesScenario implements Callable<Integer> {
    private static final String QUEUE = "writes";

    /** Less than this for each byte of the bodies is not listed. */
    private static final double NEGLIGIBLE = 0.005;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--messages", converter = PositiveCount.class, description = "How many to publish.")
    int messages = 300_000;

    @Option(names = "--size", converter = PositiveCount.class, description = "The bytes of each body.")
    int sizeBytes = 1024;

    @Override
    public Integer call() throws Exception {
        var bodies = new SeededBodies(sizeBytes);
        try (var cluster = new ProcessCluster(options, 3, ProcessCluster.Wiring.DIRECT)) {
            NodeProcess leader = cluster.start();
            Map<NodeProcess, Double> mebibytesBefore = new HashMap<>();
            for (NodeProcess node : cluster.nodes()) {
                node.gauges().recordFileWrites();
                mebibytesBefore.put(node, node.gauges().diskWrittenMebibytes());
            }
            try (Connection connection = leader.connect()) {
                Channel channel = connection.createChannel();
                channel.queueDeclare(QUEUE, true, false, false, Map.of());
                new NumberedPublisher(channel, QUEUE, bodies).publishUpTo(messages);
                QueueLength.expect(channel, QUEUE, messages);
            }
            cluster.awaitHealthy();
            System.out.printf("bytes written for each byte of %,d bodies of %,d bytes%n", messages, sizeBytes);
            for (NodeProcess node : cluster.nodes()) {
                double dirtied = node.gauges().diskWrittenMebibytes() - mebibytesBefore.getOrDefault(node, 0.0);
                Map<String, Long> files =
                        node.gauges().takeFileWrites(cluster.folder().resolve(node + ".jfr"));
                System.out.printf(
                        "%s (%s): %.2f by its calls %s, %.2f in pages by the kernel's count%n",
                        node,
                        node.equals(leader) ? "leader" : "follower",
                        perBodyByte(files.values().stream()
                                .mapToDouble(Long::doubleValue)
                                .sum()),
                        byKindOfFile(files),
                        perBodyByte(dirtied * 0x1p20));
            }
            cluster.passed();
        }
        return ExitCode.OK;
    }

    /** Files are of one kind if their names differ only in a number. */
    private List<String> byKindOfFile(Map<String, Long> files) {
        Map<String, Long> kinds = new TreeMap<>();
        files.forEach((path, bytes) ->
                kinds.merge(Path.of(path).getFileName().toString().replaceAll("\\d[\\da-f]*", "N"), bytes, Long::sum));
        return kinds.entrySet().stream()
                .filter(kind -> perBodyByte(kind.getValue().doubleValue()) >= NEGLIGIBLE)
                .map(kind -> "%s %.2f"
                        .formatted(kind.getKey(), perBodyByte(kind.getValue().doubleValue())))
                .toList();
    }

    private double perBodyByte(double bytes) {
        return bytes / messages / sizeBytes;
    }
}
