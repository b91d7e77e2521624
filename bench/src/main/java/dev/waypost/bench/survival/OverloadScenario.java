package dev.waypost.bench.survival;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.ClusterFailure;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.ProcessCluster;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that a cluster does not take a busy machine for a dead one. */
@Command(
        name = "cluster-overload",
        description = "Keeps the processors overloaded, and fails if a node is elected or a client is closed.")
public final class OverloadScenario implements Callable<Integer> {
    private static final int REPORT_SECONDS = 30;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--seconds", converter = PositiveCount.class, description = "How long the overload lasts.")
    int seconds = 660;

    @Option(
            names = "--threads",
            converter = PositiveCount.class,
            description = "How many threads spin beside the nodes.")
    int threads = 10 * Runtime.getRuntime().availableProcessors();

    @Option(names = "--rate", converter = PositiveCount.class, description = "Messages a second through each node.")
    int rate = 500;

    private volatile boolean isOver;

    @Override
    public Integer call() throws Exception {
        try (var cluster = new ProcessCluster(options, 3, ProcessCluster.Wiring.DIRECT)) {
            cluster.start();
            try (var clients = new StreamingClients(cluster.nodes(), rate)) {
                clients.takeLongestPause();
                if (countElectionsUnderOverload(cluster, clients) > 0) {
                    return ExitCode.SOFTWARE;
                }
            }
            cluster.passed();
            return ExitCode.OK;
        }
    }

    private long countElectionsUnderOverload(ProcessCluster cluster, StreamingClients clients) throws Exception {
        long before = electionsWon(cluster);
        if (before == 0) {
            throw new ClusterFailure("the nodes' logs do not show the first election, so they would show no other");
        }
        try {
            for (int i = 0; i < threads; i++) {
                new Thread(this::spin).start();
            }
            for (Stopwatch running = new Stopwatch(); running.seconds() < seconds; ) {
                Thread.sleep(Math.min(seconds, REPORT_SECONDS) * 1000L);
                System.out.printf(
                        "%4.0f s: load %.1f, longest gap between confirms %,.0f ms, %d elections so far%n",
                        running.seconds(),
                        ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage(),
                        clients.takeLongestPause().confirmMillis(),
                        electionsWon(cluster) - before);
            }
        } finally {
            isOver = true;
        }
        return electionsWon(cluster) - before;
    }

    private void spin() {
        while (!isOver) {
            Thread.onSpinWait();
        }
    }

    private static long electionsWon(ProcessCluster cluster) throws IOException {
        long won = 0;
        for (NodeProcess node : cluster.nodes()) {
            won += node.electionsWon();
        }
        return won;
    }
}
