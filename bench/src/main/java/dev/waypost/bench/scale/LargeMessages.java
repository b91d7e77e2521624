package dev.waypost.bench.scale;

import dev.waypost.bench.Bodies;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.Count;
import dev.waypost.bench.Probe;
import dev.waypost.bench.Publisher;
import dev.waypost.bench.Receiver;
import dev.waypost.bench.Threads;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that large messages need no heap of their size, even when more are in flight than the heap would hold. */
@Command(name = "large", description = "Sends large messages on many connections at once, beside live traffic.")
public final class LargeMessages implements Callable<Integer> {
    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--body-mib", converter = Count.class, description = "The size of each message, up to 16.")
    int bodyMebibytes = 16;

    @Option(names = "--publishers", converter = Count.class, description = "Each has a queue and a consumer.")
    int publishers = 20;

    @Option(names = "--messages", converter = Count.class, description = "How many each sends, one at a time.")
    int messages = 10;

    @Override
    public Integer call() throws Exception {
        Bodies bodies = new Bodies(Math.multiplyExact(bodyMebibytes, 1 << 20));
        try (BrokerProcess broker = options.newBroker()) {
            broker.trackDirectMemory();
            broker.start();
            Footprint.of(broker).print("at first");
            Probe probe = new Probe(broker);
            long startNanos = System.nanoTime();
            Cost.of(
                    broker,
                    "MiB published, delivered and checked",
                    (long) publishers * messages * bodyMebibytes,
                    () -> Threads.run(publishers, thread -> pass(broker, "large-" + thread, bodies)));
            probe.stop();
            System.out.println("live traffic meanwhile: " + probe.describe(startNanos, System.nanoTime()));
            Footprint.of(broker).print("afterwards");
        }
        return ExitCode.OK;
    }

    private void pass(BrokerProcess broker, String queue, Bodies bodies) throws Exception {
        Publisher publisher = new Publisher(broker, queue, bodies);
        Receiver receiver = new Receiver(broker, queue, bodies);
        for (int passed = 1; passed <= messages; passed++) {
            publisher.publishUpTo(passed);
            receiver.receiveUpTo(passed);
        }
    }
}
