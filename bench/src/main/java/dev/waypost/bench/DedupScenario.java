package dev.waypost.bench;

import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongUnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that millions of ids fit in a window, are told apart, and outlast a crash. */
@Command(name = "dedup", description = "Fills a de-duplication window, kills the broker, and repeats some of the ids.")
final class DedupScenario implements Callable<Integer> {
    private static final String QUEUE = "dedup";
    private static final Map<String, Object> WINDOW =
            Map.of("x-dedup-window", Duration.ofDays(1).toMillis());

    @Mixin
    BrokerOptions options = new BrokerOptions("-Xmx384m");

    @Option(names = "--ids", description = "How many distinct ids to publish.")
    long ids = 5_000_000;

    @Option(names = "--sample", description = "How many repeats, and then new ids, to publish after the restart.")
    long sample = 50_000;

    @Override
    public Integer call() throws Exception {
        try (BrokerProcess broker = options.newBroker()) {
            broker.start();
            Stopwatch filling = new Stopwatch();
            publish(broker, ids, number -> number, ids);
            System.out.println("distinct ids, all queued: " + filling.rateOf(ids));

            broker.crashAndRestart();
            QueueLength.expect(broker.channelTo(QUEUE, WINDOW), QUEUE, ids);

            Stopwatch repeating = new Stopwatch();
            // From the newest id down, since that one is the likeliest to be forgotten in a crash.
            publish(broker, sample, number -> ids - 1 - number * ids / sample, ids);
            System.out.println("repeats, confirmed and not queued: " + repeating.rateOf(sample));

            Stopwatch adding = new Stopwatch();
            publish(broker, sample, number -> ids + number, ids + sample);
            System.out.println("new ids, all queued: " + adding.rateOf(sample));
        }
        return ExitCode.OK;
    }

    private static void publish(BrokerProcess broker, long messages, LongUnaryOperator idOf, long expectedLength)
            throws Exception {
        Channel channel = broker.channelTo(QUEUE, WINDOW);
        new NumberedPublisher(
                        channel,
                        QUEUE,
                        number -> NumberedPublisher.persistent()
                                .messageId("id-" + idOf.applyAsLong(number))
                                .build())
                .publishUpTo(messages);
        QueueLength.expect(channel, QUEUE, expectedLength);
    }
}
