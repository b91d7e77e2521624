package dev.waypost.bench.scale;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.NumberBody;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.QueueLength;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Shows what routing costs among many patterns. Each message matches one pattern, and the keys rotate to defeat a
 * cache.
 */
@Command(name = "bindings", description = "Routes messages through a topic exchange that has many bindings.")
public final class BindingsScenario implements Callable<Integer> {
    private static final String EXCHANGE = "amq.topic";
    private static final List<String> PATTERNS =
            List.of("shop.%d.paid", "shop.%d.*", "*.%d.paid", "shop.%d.#", "#.%d.#");
    private static final int QUEUES = 100;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--bindings", converter = PositiveCount.class, description = "How many, over 100 queues.")
    int bindings = 100_000;

    @Option(
            names = "--messages",
            converter = PositiveCount.class,
            description = "How many warm up, and how many are timed.")
    int messages = 1_000_000;

    @Override
    public Integer call() throws Exception {
        try (BrokerProcess broker = options.newBroker()) {
            broker.trackDirectMemory();
            broker.start();
            Channel first = broker.newChannel();
            for (int i = 0; i < QUEUES; i++) {
                first.queueDeclare(queue(i), true, false, false, Map.of());
            }
            Footprint.of(broker).print("at first");
            UnitCost.measureEach(broker, "bind", bindings, i -> first.queueBind(queue(i), EXCHANGE, pattern(i)));
            Footprint.of(broker).print("bound");

            NumberedPublisher publisher = new NumberedPublisher(
                    first,
                    EXCHANGE,
                    number -> "shop." + number % bindings + ".paid",
                    number -> MessageProperties.MINIMAL_PERSISTENT_BASIC,
                    NumberBody::of);
            publisher.publishUpTo(messages);
            UnitCost.measure(broker, "publish", messages, () -> publisher.publishUpTo(2L * messages));

            broker.crashAndRestart();
            Channel second = broker.newChannel();
            checkRouting(second, 2L * messages);
            UnitCost.measureEach(broker, "unbind", bindings, i -> second.queueUnbind(queue(i), EXCHANGE, pattern(i)));
        }
        return ExitCode.OK;
    }

    private void checkRouting(Channel channel, long published) throws IOException {
        long[] expected = new long[QUEUES];
        for (long number = 0; number < published; number++) {
            expected[(int) (number % bindings % QUEUES)]++;
        }
        for (int i = 0; i < QUEUES; i++) {
            QueueLength.expect(channel, queue(i), expected[i]);
        }
    }

    private static String queue(int binding) {
        return "queue-" + binding % QUEUES;
    }

    private static String pattern(int binding) {
        return PATTERNS.get(binding % PATTERNS.size()).formatted(binding);
    }
}
