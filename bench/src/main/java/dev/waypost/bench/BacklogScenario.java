package dev.waypost.bench;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that a backlog needs neither heap nor restart time. */
@Command(name = "backlog", description = "Fills a queue, kills the broker, times its restart and checks every message.")
final class BacklogScenario implements Callable<Integer> {
    private static final String QUEUE = "backlog";

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--messages", description = "How many to queue.")
    long messages = 5_000_000;

    @Option(names = "--body-bytes", description = "The size of each.")
    int bodyBytes = 100;

    @Override
    public Integer call() throws Exception {
        SeededBodies bodies = new SeededBodies(bodyBytes);
        try (BrokerProcess broker = options.newBroker()) {
            broker.start();
            Stopwatch filling = new Stopwatch();
            new NumberedPublisher(broker, QUEUE, bodies).publishUpTo(messages);
            System.out.println("confirmed: " + filling.rateOf(messages));

            System.out.printf("live heap: %.1f MiB%n", broker.gauges().liveHeapMebibytes());
            broker.crashAndRestart();
            QueueLength.expect(broker.channelTo(QUEUE), QUEUE, messages);

            Stopwatch draining = new Stopwatch();
            new CheckingConsumer(broker, QUEUE, bodies).receiveUpTo(messages);
            System.out.println("drained, in order and unaltered: " + draining.rateOf(messages));
        }
        return ExitCode.OK;
    }
}
