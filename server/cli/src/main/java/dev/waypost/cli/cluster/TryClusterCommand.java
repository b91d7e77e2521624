package dev.waypost.cli.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.DisplayFormat;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.Subcommand;
import dev.waypost.cli.terminal.TextTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code waypost cluster try}. */
@Command(
        description = {
            "Runs three nodes on 127.0.0.1 until Ctrl-C, and then deletes their data.",
            "A node that you kill is started again. Each port is the first of three in a row."
        })
final class TryClusterCommand extends Subcommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    @Option(names = "--amqp-port", paramLabel = "PORT", order = 1, description = "Default: 5672")
    private int amqpPort = 5672;

    @Option(names = "--http-port", paramLabel = "PORT", order = 2, description = "Default: 15672")
    private int httpPort = 15_672;

    @Option(names = "--peer-port", paramLabel = "PORT", order = 3, description = "Between nodes. Default: 25672")
    private int peerPort = 25_672;

    @Option(
            names = "--restart-after",
            paramLabel = "TIME",
            order = 4,
            description = "How long a node stays down. Default: 20s")
    private Duration restartAfter = Duration.ofSeconds(20);

    private final Class<?> main;
    private final Map<LocalClusterNode, Instant> endedAt = new HashMap<>();

    TryClusterCommand(Class<?> main) {
        this.main = main;
    }

    @Override
    public void run() {
        checkPorts();
        try (LocalCluster cluster = new LocalCluster()) {
            Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
            terminal.printNote("Starting three nodes; their data and logs are in " + cluster.folder());
            List<LocalClusterNode> nodes = cluster.start(main, amqpPort, httpPort, peerPort);
            while (!cluster.isReady()) {
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            }
            printNodes(nodes, cluster);
            while (true) {
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                cluster.unlessClosed(() -> nodes.forEach(this::restartIfDue));
            }
        }
    }

    private void checkPorts() {
        int count = LocalCluster.NAMES.size();
        long usable = IntStream.of(amqpPort, httpPort, peerPort)
                .flatMap(first -> IntStream.range(first, first + count))
                .filter(port -> port >= 1 && port <= 65_535)
                .distinct()
                .count();
        if (usable < 3L * count) {
            throw CommandFailure.usage(
                    "--amqp-port, --http-port and --peer-port must be from 1 to 65533, and 3 or more apart");
        }
    }

    private void printNodes(List<LocalClusterNode> nodes, LocalCluster cluster) {
        ObjectNode all = JsonTrees.object().put("folder", cluster.folder().toString());
        ArrayNode described = all.putArray("nodes");
        TextTable table = new TextTable("NODE", "PID", "AMQP", "HTTP");
        for (LocalClusterNode node : nodes) {
            long pid = node.process().pid();
            String amqp = "amqp://127.0.0.1:" + node.amqpPort;
            String http = "http://127.0.0.1:" + node.httpPort;
            described
                    .addObject()
                    .put("name", node.name)
                    .put("pid", pid)
                    .put("amqp", amqp)
                    .put("http", http);
            table.row(node.name, String.valueOf(pid), amqp, http);
        }
        printResult(all, () -> terminal.print(table));
        terminal.printNote(
                "Log in as guest/guest. Try 'kill -9 PID', then 'waypost cluster status --url HTTP' on another"
                        + " node. Ctrl-C ends it all.");
    }

    private void restartIfDue(LocalClusterNode node) {
        if (node.process().isAlive()) {
            return;
        }
        Instant since = endedAt.get(node);
        if (since == null) {
            endedAt.put(node, Instant.now());
            terminal.printNote("Node '%s' has ended with status %d, and starts again in %s."
                    .formatted(node.name, node.process().exitValue(), DisplayFormat.duration(restartAfter.toMillis())));
        } else if (Duration.between(since, Instant.now()).compareTo(restartAfter) >= 0) {
            endedAt.remove(node);
            node.restart();
            terminal.printNote("Node '%s' is starting, as process %d."
                    .formatted(node.name, node.process().pid()));
        }
    }
}
