package dev.waypost.bench.scale;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.CheckingConsumer;
import dev.waypost.bench.LatencyProbe;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.SeededBodies;
import dev.waypost.bench.Stopwatch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what reading a scattered backlog from disk costs, and that it stalls no other queue. */
@Command(
        name = "old-backlog",
        description = "Drains a backlog that lies between other queues' messages and is not in the page cache,"
                + " before and after compaction, beside live traffic.")
public final class OldBacklogScenario implements Callable<Integer> {
    private static final List<String> BACKLOGS = List.of("before compaction", "after compaction");
    private static final int COMPACTION_TIMEOUT_SECONDS = 600;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--messages", converter = PositiveCount.class, description = "How many each queue gets.")
    int messages = 50_000;

    @Option(names = "--other-queues", converter = PositiveCount.class, description = "Those that are emptied first.")
    int otherQueues = 100;

    @Option(names = "--body-bytes", converter = PositiveCount.class, description = "The size of each message.")
    int bodyBytes = 1024;

    @Option(
            names = "--calm",
            converter = PositiveCount.class,
            description = "Seconds of live traffic alone, before each drain.")
    int calmSeconds = 10;

    @Override
    public Integer call() throws Exception {
        SeededBodies bodies = new SeededBodies(bodyBytes);
        try (BrokerProcess broker = options.newBroker()) {
            // Until the second start, the whole journal is kept as history, and nothing is compacted.
            broker.set("--history-size", "1TiB");
            broker.start();
            DataFiles files = new DataFiles(broker.dataFolder());
            fill(broker, bodies);
            broker.crashAndRestart();
            drain(broker, files, BACKLOGS.get(0), bodies);

            broker.set("--history-size", "0");
            broker.crashAndRestart();
            compact(broker, files);
            drain(broker, files, BACKLOGS.get(1), bodies);
        }
        return ExitCode.OK;
    }

    private void fill(BrokerProcess broker, SeededBodies bodies) throws Exception {
        List<String> others =
                IntStream.range(0, otherQueues).mapToObj(i -> "other-" + i).toList();
        List<String> queues = Stream.concat(BACKLOGS.stream(), others.stream()).toList();
        Channel channel = broker.newChannel();
        for (String queue : queues) {
            channel.queueDeclare(queue, true, false, false, Map.of());
        }
        new NumberedPublisher(
                        channel,
                        "",
                        number -> queues.get((int) (number % queues.size())),
                        number -> MessageProperties.MINIMAL_PERSISTENT_BASIC,
                        number -> bodies.of(number / queues.size()))
                .publishUpTo((long) messages * queues.size());
        for (String queue : others) {
            channel.queuePurge(queue);
        }
    }

    private static void compact(BrokerProcess broker, DataFiles files) throws Exception {
        LatencyProbe probe = new LatencyProbe(broker);
        long startNanos = System.nanoTime();
        Stopwatch stopwatch = new Stopwatch();
        while (files.segments().size() > 1) {
            if (stopwatch.seconds() > COMPACTION_TIMEOUT_SECONDS) {
                throw new IllegalStateException(files.segments().size() + " segments have still not been compacted");
            }
            Thread.sleep(200);
        }
        probe.stop();
        if (files.packedSegments().isEmpty()) {
            throw new IllegalStateException(
                    "nothing was compacted: the messages must fill more than a segment, 64 MiB");
        }
        System.out.printf("compacted to %,d MiB in %.1f s%n", broker.dataMebibytes(), stopwatch.seconds());
        System.out.println("  live traffic meanwhile: " + probe.describe(startNanos, System.nanoTime()));
    }

    private void drain(BrokerProcess broker, DataFiles files, String queue, SeededBodies bodies) throws Exception {
        LatencyProbe probe = new LatencyProbe(broker);
        TimeUnit.SECONDS.sleep(calmSeconds);
        long calmEndNanos = System.nanoTime();
        files.dropFromPageCache();

        double readBefore = broker.gauges().diskReadMebibytes();
        long startNanos = System.nanoTime();
        Stopwatch draining = new Stopwatch();
        new CheckingConsumer(broker, queue, bodies).receiveUpTo(messages);
        long endNanos = System.nanoTime();
        System.out.printf(
                "%s: %s; %,.0f MiB read from disk%n",
                queue, draining.rateOf(messages), broker.gauges().diskReadMebibytes() - readBefore);
        probe.stop();
        long calmMiddleNanos = calmEndNanos - TimeUnit.SECONDS.toNanos(calmSeconds) / 2;
        System.out.println("  live traffic before: " + probe.describe(calmMiddleNanos, calmEndNanos));
        System.out.println("  live traffic meanwhile: " + probe.describe(startNanos, endNanos));
    }
}
