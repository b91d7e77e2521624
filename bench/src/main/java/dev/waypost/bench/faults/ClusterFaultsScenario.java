package dev.waypost.bench.faults;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.cluster.ClusterFailure;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.ProcessCluster;
import dev.waypost.bench.cluster.ProxyNetwork;
import dev.waypost.bench.survival.NonReconnectingClients;
import java.io.IOException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Shows that a cluster keeps each {@link Guarantee} through each kind of {@link Fault}. */
@Command(
        name = "cluster-faults",
        description = "Kills, pauses, partitions and wipes nodes and stalls their disks, and checks what clients saw.")
public final class ClusterFaultsScenario implements Callable<Integer> {
    /** Small, so that compaction runs among the faults, and a wiped node soon has its copy. */
    private static final String HISTORY_SIZE = "64MiB";

    @Spec
    CommandSpec command = CommandSpec.create();

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--nodes", description = "3 or 5.")
    int nodes = 3;

    @Option(names = "--faults", description = "How many, one after the other.")
    int faults = 50;

    @Option(names = "--kinds", paramLabel = "KIND", split = ",", description = "Which faults.")
    List<Fault> kinds = List.of(Fault.values());

    @Option(names = "--rate", description = "Messages a second, from the publishers that reconnect.")
    int rate = 300;

    @Option(
            names = "--stream-rate",
            description = "Messages a second in each stream of the clients that never reconnect; 0 leaves those out.")
    int streamRate = 20;

    @Option(names = "--pause", description = "Milliseconds of traffic during and after a fault, on average.")
    int pauseMillis = 500;

    @Option(
            names = "--time-limit",
            converter = PositiveCount.class,
            description = "Seconds in which a leader with a bad disk must go, and a lost node's deliveries return.")
    int limitSeconds = 10;

    @Option(names = "--log-size", description = "The nodes' cluster-log-size. One that misses more fetches a copy.")
    String logSize = "4MiB";

    @Option(names = "--seed", description = "Decides the faults, their victims and lengths, and the kinds of message.")
    long seed = System.currentTimeMillis();

    private final HistoryRecorder recorder = new HistoryRecorder();
    private boolean isDraining;

    @Override
    public Integer call() throws Exception {
        if ((nodes != 3 && nodes != 5)
                || faults < 1
                || rate < 1
                || streamRate < 0
                || pauseMillis < 0
                || pauseMillis > 600_000) {
            throw new ParameterException(
                    command.commandLine(),
                    "--nodes must be 3 or 5, --faults and --rate 1 or more, --stream-rate 0 or more,"
                            + " and --pause from 0 to 600000");
        }
        System.out.printf("%d faults on %d nodes, seed %d%n", faults, nodes, seed);
        String[] flags = {"--cluster-log-size=" + logSize, "--history-size=" + HISTORY_SIZE};
        try (var network = new ProxyNetwork();
                var cluster = new ProcessCluster(options, nodes, network, flags)) {
            run(cluster, network);
            CheckReport report = HistoryChecker.check(recorder.history(), isDraining);
            System.out.println(report);
            if (!report.broken().isEmpty()) {
                recorder.writeTo(cluster.folder().resolve("history.log"));
                System.out.println("FAILED with seed " + seed + ": " + report.broken());
                return ExitCode.SOFTWARE;
            }
            cluster.passed();
            return ExitCode.OK;
        }
    }

    private void run(ProcessCluster cluster, ProxyNetwork network) throws InterruptedException {
        Random random = new Random(seed);
        try (var traffic = new FaultTraffic(cluster, recorder);
                var clients = new NonReconnectingClients(cluster, streamRate, limitSeconds, recorder)) {
            var timing = new FaultInjector.Timing(pauseMillis, limitSeconds);
            var injector = new FaultInjector(cluster, network, recorder, clients, random, timing);
            cluster.nodes().forEach(NodeProcess::allowDiskFaults);
            cluster.start();
            traffic.start(rate, random);
            if (streamRate > 0) {
                clients.start();
            }
            int count = 0;
            for (Fault fault : Fault.deal(kinds, faults, random)) {
                clients.beforeFault();
                injector.letTrafficFlow();
                NodeProcess leader = cluster.awaitHealthy();
                System.out.printf("%3d. %tT %s, led by %s%n", ++count, LocalTime.now(ZoneOffset.UTC), fault, leader);
                List<NodeProcess> victims = injector.inject(fault, leader);
                cluster.awaitHealthy();
                clients.afterFault(victims);
            }
            System.out.println(clients);
            traffic.finish();
            isDraining = true;
            traffic.drain();
        } catch (ClusterFailure | IOException | TimeoutException | ShutdownSignalException failure) {
            Throwable cause = failure.getMessage() == null ? failure.getCause() : failure;
            recorder.add(Guarantee.CLUSTER_RECOVERS, "given up: " + cause);
        }
    }
}
