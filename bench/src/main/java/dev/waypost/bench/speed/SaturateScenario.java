package dev.waypost.bench.speed;

import com.rabbitmq.client.Channel;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.MinimalAmqpClient;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.ProcessGauges;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Finds the broker's own ceiling, which PerfTest hides on a small machine by taking the CPU itself. */
@Command(
        name = "saturate",
        description = "Sends durable, confirmed messages from a very light client, and shows where the CPU goes.")
public final class SaturateScenario implements Callable<Integer> {
    @Spec
    CommandSpec spec = CommandSpec.create();

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--publishers", converter = PositiveCount.class, description = "Each has queues of its own.")
    int publishers = 2;

    @Option(
            names = "--fanout",
            converter = PositiveCount.class,
            description = "Queues, each with a consumer, per publisher.")
    int fanout = 1;

    @Option(names = "--body-bytes", description = "The size of each message.")
    int bodyBytes = 1024;

    @Option(names = "--window", converter = PositiveCount.class, description = "Unconfirmed messages per publisher.")
    int window = 2_000;

    @Option(
            names = "--prefetch",
            converter = PositiveCount.class,
            description = "Unacknowledged messages per consumer.")
    int prefetch = 4_000;

    @Option(names = "--ack-every", converter = PositiveCount.class, description = "How many deliveries one ack covers.")
    int ackEvery = 200;

    @Option(names = "--warm-up", converter = PositiveCount.class, description = "Seconds that are not measured.")
    int warmUpSeconds = 15;

    @Option(names = "--seconds", converter = PositiveCount.class, description = "Seconds that are.")
    int seconds = 15;

    private record Reading(
            long confirmed, long delivered, double brokerCpu, double ownCpu, Map<String, Double> threadCpu) {
        static Reading of(List<PublisherFlow> flows, ProcessGauges broker) throws IOException {
            return new Reading(
                    flows.stream().mapToLong(PublisherFlow::confirmed).sum(),
                    flows.stream().mapToLong(PublisherFlow::delivered).sum(),
                    broker.cpuSeconds(),
                    new ProcessGauges(ProcessHandle.current()).cpuSeconds(),
                    broker.cpuSecondsByThread());
        }
    }

    @Override
    public Integer call() throws Exception {
        if (bodyBytes < Long.BYTES || bodyBytes > MinimalAmqpClient.MAX_BODY_BYTES) {
            throw new ParameterException(
                    spec.commandLine(), "--body-bytes must be 8 to " + MinimalAmqpClient.MAX_BODY_BYTES);
        }
        if (ackEvery > prefetch || prefetch > 65_535) {
            throw new ParameterException(spec.commandLine(), "--prefetch must be from --ack-every to 65535");
        }
        try (BrokerProcess broker = options.newBroker()) {
            broker.start();
            Channel channel = broker.newChannel();
            PublisherFlow.Shape shape = new PublisherFlow.Shape(bodyBytes, fanout, window, prefetch, ackEvery);
            List<PublisherFlow> flows = new ArrayList<>();
            while (flows.size() < publishers) {
                PublisherFlow flow = new PublisherFlow("flow-" + flows.size(), shape, broker.uri());
                flow.declare(channel);
                flows.add(flow);
            }
            Parallel.run(publishers + 1, thread -> {
                if (thread < publishers) {
                    flows.get(thread).run();
                } else {
                    measure(flows, broker.gauges());
                    flows.forEach(PublisherFlow::stop);
                }
            });
            System.out.printf(
                    "all %,d deliveries arrived, in order%n",
                    flows.stream().mapToLong(PublisherFlow::delivered).sum());
        }
        return ExitCode.OK;
    }

    private void measure(List<PublisherFlow> flows, ProcessGauges broker) throws IOException, InterruptedException {
        TimeUnit.SECONDS.sleep(warmUpSeconds);
        Reading first = Reading.of(flows, broker);
        Stopwatch stopwatch = new Stopwatch();
        TimeUnit.SECONDS.sleep(seconds);
        Reading last = Reading.of(flows, broker);
        double elapsed = stopwatch.seconds();

        long delivered = last.delivered() - first.delivered();
        System.out.printf(
                "a second: %,.0f confirmed, %,.0f delivered; %,d not yet delivered at the end%n",
                (last.confirmed() - first.confirmed()) / elapsed,
                delivered / elapsed,
                Math.max(0, last.confirmed() * fanout - last.delivered()));
        BiConsumer<String, Double> print = (name, cpu) -> System.out.printf(
                "%-20s %5.0f%% of a core %7.2f us a delivery%n", name, 100 * cpu / elapsed, 1e6 * cpu / delivered);
        print.accept("load generator", last.ownCpu() - first.ownCpu());
        print.accept("broker", last.brokerCpu() - first.brokerCpu());
        last.threadCpu().entrySet().stream()
                .map(now -> Map.entry(
                        now.getKey(), now.getValue() - first.threadCpu().getOrDefault(now.getKey(), 0.0)))
                .filter(used -> used.getValue() >= elapsed / 200)
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .forEach(used -> print.accept("  " + used.getKey(), used.getValue()));
    }
}
