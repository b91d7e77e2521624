package dev.waypost.bench.scale;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.CheckingConsumer;
import dev.waypost.bench.LatencyProbe;
import dev.waypost.bench.NumberBody;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.SeededBodies;
import dev.waypost.bench.Stopwatch;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Bounds the pause that a checkpoint or a compaction causes, by the longest wait of any probe while they happen. That
 * includes every other cause: garbage collections on either side, and the disk.
 */
@Command(
        name = "pauses",
        description = "Times live traffic through the checkpoints and compactions of a broker that holds much.")
public final class PausesScenario implements Callable<Integer> {
    private static final int BODY_BYTES = 4096;
    private static final int STEP_MILLIS = 10;
    private static final int WARM_UP_SECONDS = 5;
    private static final double LONG_MILLIS = 50;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--queues", converter = PositiveCount.class, description = "Each gets messages that stay.")
    int queues = 40_000;

    @Option(names = "--bindings", converter = PositiveCount.class, description = "Topic bindings, over those queues.")
    int bindings = 10_000;

    @Option(
            names = "--messages",
            converter = PositiveCount.class,
            description = "How many wait in those queues, in all.")
    int messages = 1_000_000;

    @Option(
            names = "--mib-per-second",
            converter = PositiveCount.class,
            description = "The traffic that fills the journal.")
    int mebibytesPerSecond = 10;

    @Option(names = "--seconds", converter = PositiveCount.class, description = "How long it is timed.")
    int seconds = 90;

    private final Set<Long> checkpoints = new HashSet<>();
    private final Set<String> segments = new HashSet<>();

    @Override
    public Integer call() throws Exception {
        try (BrokerProcess broker = options.newBroker("--history-size=0")) {
            broker.start();
            NumberedPublisher lasting = createQueuesAndBacklog(broker);
            DataFiles files = new DataFiles(broker.dataFolder());
            LatencyProbe probe = new LatencyProbe(broker);
            TimeUnit.SECONDS.sleep(WARM_UP_SECONDS);
            long startNanos = System.nanoTime();
            long checkpointBefore = files.lastCheckpointAt();
            int packedBefore = files.packedSegments().size();
            passTraffic(broker, lasting, files);
            probe.stop();
            long endNanos = System.nanoTime();

            checkpoints.remove(checkpointBefore);
            files.segments().forEach(segments::remove);
            System.out.printf(
                    "%d checkpoints; %d segments reclaimed, %d of them by packing%n",
                    checkpoints.size(), segments.size(), files.packedSegments().size() - packedBefore);
            System.out.println("live traffic: " + probe.describe(startNanos, endNanos));
            System.out.printf(
                    "probes that took over %.0f ms: %d%n",
                    LONG_MILLIS,
                    probe.latencyMillis(startNanos, endNanos)
                            .filter(millis -> millis > LONG_MILLIS)
                            .count());
            if (checkpoints.isEmpty() || segments.isEmpty()) {
                throw new IllegalStateException("the run was too short for a checkpoint and a compaction");
            }
        }
        return ExitCode.OK;
    }

    /** Returns the publisher of the messages that stay. */
    private NumberedPublisher createQueuesAndBacklog(BrokerProcess broker) throws Exception {
        Channel channel = broker.newChannel();
        for (int i = 0; i < queues; i++) {
            channel.queueDeclareNoWait(queue(i), true, false, false, Map.of());
        }
        for (int i = 0; i < bindings; i++) {
            channel.queueBindNoWait(queue(i), "amq.topic", "shop." + i + ".*", Map.of());
        }
        NumberedPublisher publisher = new NumberedPublisher(
                channel, "", this::queue, number -> MessageProperties.MINIMAL_PERSISTENT_BASIC, NumberBody::of);
        publisher.publishUpTo(messages);
        return publisher;
    }

    private void passTraffic(BrokerProcess broker, NumberedPublisher lasting, DataFiles files) throws Exception {
        SeededBodies bodies = new SeededBodies(BODY_BYTES);
        NumberedPublisher publisher = new NumberedPublisher(broker, "traffic", bodies);
        CheckingConsumer consumer = new CheckingConsumer(broker, "traffic", bodies);
        long stepMessages = Math.max(1, ((long) mebibytesPerSecond << 20) / BODY_BYTES * STEP_MILLIS / 1000);
        Stopwatch stopwatch = new Stopwatch();
        long steps = 0;
        while (stopwatch.seconds() < seconds) {
            steps++;
            publisher.publishUpTo(steps * stepMessages);
            consumer.receiveUpTo(steps * stepMessages);
            // With these live messages in it, a segment has to be packed, and cannot just be deleted.
            lasting.publishUpTo(messages + steps);
            checkpoints.add(files.lastCheckpointAt());
            segments.addAll(files.segments());
            TimeUnit.MILLISECONDS.sleep(steps * STEP_MILLIS - (long) (stopwatch.seconds() * 1000));
        }
        System.out.println("passed: " + stopwatch.rateOf(steps * stepMessages));
    }

    private String queue(long number) {
        return "queue-" + number % queues;
    }
}
