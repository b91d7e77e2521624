package dev.waypost.bench.scale;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.PositiveCount;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that connections, queues and bindings that have gone leave nothing behind. */
@Command(name = "churn", description = "Connects, declares, binds, passes a message and leaves, over and over.")
public final class ChurnScenario implements Callable<Integer> {
    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--rounds", converter = PositiveCount.class, description = "After each, the broker is measured.")
    int rounds = 5;

    @Option(names = "--clients", converter = PositiveCount.class, description = "How many come and go at once.")
    int clients = 4;

    @Option(names = "--visits", converter = PositiveCount.class, description = "How often each does in a round.")
    int visits = 5_000;

    @Override
    public Integer call() throws Exception {
        AtomicLong numbers = new AtomicLong();
        // With so few queues allowed, a queue that outlived its client would soon fail the run.
        try (BrokerProcess broker = options.newBroker("--max-queues=" + 2L * clients)) {
            broker.trackDirectMemory();
            broker.start();
            Footprint.of(broker).print("at first");
            for (int round = 1; round <= rounds; round++) {
                UnitCost.measure(
                        broker,
                        "visits",
                        (long) clients * visits,
                        () -> Parallel.run(clients, thread -> {
                            for (int i = 0; i < visits; i++) {
                                ShortLivedClient.run(broker.uri(), numbers.getAndIncrement());
                            }
                        }));
                Footprint.of(broker).print("after round " + round);
            }
        }
        return ExitCode.OK;
    }
}
