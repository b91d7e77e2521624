package dev.waypost.bench.speed;

import static java.util.Objects.requireNonNull;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.ProcessGauges;
import dev.waypost.bench.speed.PerfTest.Figures;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Compares Waypost with RabbitMQ. They alternate within each round, so that noise on the machine affects both. */
@Command(
        name = "compare",
        description = "Runs RabbitMQ's PerfTest against Waypost, and against a RabbitMQ that runs on this machine.")
public final class CompareScenario implements Callable<Integer> {
    @Spec
    CommandSpec spec = CommandSpec.create();

    @Mixin
    BrokerOptions options = new BrokerOptions("");

    @Option(
            names = "--rabbitmq",
            required = true,
            paramLabel = "URI",
            description = "Such as amqp://127.0.0.1:5672. Queues named bench-* are made there, and deleted.")
    @Nullable
    URI rabbitMq;

    @Option(
            names = "--rabbitmq-pid",
            required = true,
            showDefaultValue = CommandLine.Help.Visibility.NEVER,
            description = "Its process, whose CPU time is read. `rabbitmqctl status` calls it the OS PID.")
    long rabbitMqPid;

    @Option(names = "--only", split = ",", paramLabel = "WORKLOAD", description = "Which to run.")
    PerfTestWorkload[] workloads = PerfTestWorkload.values();

    @Option(
            names = "--seconds",
            converter = PositiveCount.class,
            description = "For each run. Its first third is left out.")
    int seconds = 15;

    @Option(
            names = "--rounds",
            converter = PositiveCount.class,
            description = "Each figure is the median of this many runs.")
    int rounds = 3;

    @Override
    public Integer call() throws Exception {
        if (seconds < 6) {
            throw new ParameterException(spec.commandLine(), "--seconds must be at least 6");
        }
        ProcessGauges rabbit = new ProcessGauges(ProcessHandle.of(rabbitMqPid)
                .orElseThrow(() -> new ParameterException(spec.commandLine(), "there is no process " + rabbitMqPid)));
        try (BrokerProcess broker = options.newBroker()) {
            broker.start();
            List<PerfTest> tests = List.of(
                    new PerfTest("Waypost", broker.uri(), broker.gauges(), null),
                    new PerfTest("RabbitMQ classic", requireNonNull(rabbitMq), rabbit, "classic"),
                    new PerfTest("RabbitMQ quorum", rabbitMq, rabbit, "quorum"));
            System.out.printf("%-32s%14s%10s%10s%10s%n", "", "deliveries/s", "CPU us", "p50 us", "p99 us");
            for (PerfTestWorkload workload : workloads) {
                compare(workload, tests);
            }
        }
        return ExitCode.OK;
    }

    private void compare(PerfTestWorkload workload, List<PerfTest> tests) throws Exception {
        Map<PerfTest, List<Figures>> runs = new HashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (PerfTest test : tests) {
                runs.computeIfAbsent(test, first -> new ArrayList<>()).add(test.run(workload, seconds));
            }
        }
        List<Figures> medians = new ArrayList<>();
        for (PerfTest test : tests) {
            Figures median = Figures.medianOf(requireNonNull(runs.get(test)));
            medians.add(median);
            System.out.printf(
                    "%-14s%-18s%,14.0f%10.1f%,10.0f%,10.0f%n",
                    workload, test.title(), median.rate(), median.cpuMicros(), median.p50Micros(), median.p99Micros());
        }
        Figures ours = medians.get(0);
        Figures theirs = medians.get(1).orBetter(medians.get(2));
        System.out.printf(
                "%-14s%-18s%14.2f%10.2f%10.2f%10.2f%n",
                workload,
                "times their best",
                ours.rate() / theirs.rate(),
                theirs.cpuMicros() / ours.cpuMicros(),
                theirs.p50Micros() / ours.p50Micros(),
                theirs.p99Micros() / ours.p99Micros());
    }
}
