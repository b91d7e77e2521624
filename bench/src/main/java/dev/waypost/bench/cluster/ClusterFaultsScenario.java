package dev.waypost.bench.cluster;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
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
        description = "Kills, pauses, partitions and wipes a cluster's nodes under load, and checks what clients saw.")
public final class ClusterFaultsScenario implements Callable<Integer> {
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

    @Option(names = "--rate", description = "Messages a second, from all publishers together.")
    int rate = 500;

    @Option(names = "--pause", description = "Milliseconds of traffic during and after a fault, on average.")
    int pauseMillis = 1500;

    @Option(names = "--log-size", description = "The nodes' cluster-log-size. One that misses more fetches a copy.")
    String logSize = "4MiB";

    @Option(names = "--seed", description = "Decides the faults, their victims and lengths, and the kinds of message.")
    long seed = System.currentTimeMillis();

    private final HistoryRecorder recorder = new HistoryRecorder();
    private boolean isDraining;

    @Override
    public Integer call() throws Exception {
        if ((nodes != 3 && nodes != 5) || faults < 1 || rate < 1 || pauseMillis < 0 || pauseMillis > 600_000) {
            throw new ParameterException(
                    command.commandLine(),
                    "--nodes must be 3 or 5, --faults and --rate 1 or more, and --pause from 0 to 600000");
        }
        System.out.printf("%d faults on %d nodes, seed %d%n", faults, nodes, seed);
        try (var network = new ProxyNetwork();
                var cluster = new ProcessCluster(options, nodes, network::connect, "--cluster-log-size=" + logSize)) {
            boolean isComplete = run(cluster, network);
            CheckReport report = HistoryChecker.check(recorder.history(), isDraining);
            System.out.println(report);
            if (!isComplete || !report.broken().isEmpty()) {
                recorder.writeTo(cluster.folder().resolve("history.log"));
                System.out.println("FAILED with seed " + seed);
                return ExitCode.SOFTWARE;
            }
            cluster.passed();
            return ExitCode.OK;
        }
    }

    private boolean run(ProcessCluster cluster, ProxyNetwork network)
            throws IOException, InterruptedException, TimeoutException {
        Random random = new Random(seed);
        var injector = new FaultInjector(cluster, network, recorder, random, pauseMillis);
        try (var traffic = new FaultTraffic(cluster, recorder)) {
            cluster.start();
            traffic.start(rate, random);
            injector.letTrafficFlow();
            int count = 0;
            for (Fault fault : Fault.deal(kinds, faults, random)) {
                NodeProcess leader = cluster.awaitHealthy();
                System.out.printf("%3d. %-17s led by %s; ", ++count, fault, leader);
                Stopwatch lasting = new Stopwatch();
                injector.inject(fault, leader);
                NodeProcess next = cluster.awaitHealthy();
                System.out.printf("whole again after %.1f s, led by %s%n", lasting.seconds(), next);
                injector.letTrafficFlow();
            }
            traffic.finish();
            isDraining = true;
            traffic.drain();
            return true;
        } catch (ClusterFailure failure) {
            System.out.println("given up: " + failure.getMessage());
            return false;
        }
    }
}
