package dev.waypost.bench.scale;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.CheckingConsumer;
import dev.waypost.bench.LatencyProbe;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.SeededBodies;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that large messages need no heap of their size, even when more are in flight than the heap would hold. */
@Command(name = "large", description = "Sends large messages on many connections at once, beside live traffic.")
public final class LargeMessagesScenario implements Callable<Integer> {
    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--body-mib", converter = PositiveCount.class, description = "The size of each message, up to 16.")
    int bodyMebibytes = 16;

    @Option(names = "--publishers", converter = PositiveCount.class, description = "Each has a queue and a consumer.")
    int publishers = 20;

    @Option(names = "--messages", converter = PositiveCount.class, description = "How many each sends, one at a time.")
    int messages = 10;

    @Override
    public Integer call() throws Exception {
        SeededBodies bodies = new SeededBodies(Math.multiplyExact(bodyMebibytes, 1 << 20));
        try (BrokerProcess broker = options.newBroker()) {
            broker.trackDirectMemory();
            broker.start();
            Footprint.of(broker).print("at first");
            LatencyProbe probe = new LatencyProbe(broker);
            long startNanos = System.nanoTime();
            UnitCost.measure(
                    broker,
                    "MiB published, delivered and checked",
                    (long) publishers * messages * bodyMebibytes,
                    () -> Parallel.run(publishers, thread -> pass(broker, "large-" + thread, bodies)));
            probe.stop();
            System.out.println("live traffic meanwhile: " + probe.describe(startNanos, System.nanoTime()));
            Footprint.of(broker).print("afterwards");
        }
        return ExitCode.OK;
    }

    private void pass(BrokerProcess broker, String queue, SeededBodies bodies) throws Exception {
        NumberedPublisher publisher = new NumberedPublisher(broker, queue, bodies);
        CheckingConsumer consumer = new CheckingConsumer(broker, queue, bodies);
        for (int passed = 1; passed <= messages; passed++) {
            publisher.publishUpTo(passed);
            consumer.receiveUpTo(passed);
        }
    }
}
