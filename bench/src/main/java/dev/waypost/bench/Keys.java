package dev.waypost.bench;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what order by key costs, that it scales with consumers, and that one key holds up no other. */
@Command(
        name = "keys",
        description = "Drains backlogs with and without order keys, past a stuck key, and with slow handlers.")
final class Keys implements Callable<Integer> {
    private static final int WARM_UP_DIVISOR = 3;
    /** One in the handler and one at hand; more would hold keys that an idle consumer could take. */
    private static final int SLOW_PREFETCH = 2;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--keys", description = "How many keys the messages are spread over, at random.")
    int keys = 10_000;

    @Option(names = "--messages", description = "The size of each backlog that is drained at full speed.")
    int messages = 500_000;

    @Option(names = "--consumers", description = "How many drain it.")
    int consumers = 8;

    @Option(names = "--prefetch", description = "The prefetch of each of those.")
    int prefetch = 250;

    @Option(names = "--stuck-messages", description = "How many wait behind the stuck key.")
    int stuckMessages = 1_000_000;

    @Option(names = "--handler-millis", description = "How long a slow handler takes.")
    long handlerMillis = 10;

    @Option(names = "--few-handlers", description = "The smaller number of slow consumers.")
    int fewHandlers = 4;

    @Option(names = "--many-handlers", description = "The larger number of slow consumers.")
    int manyHandlers = 64;

    @Option(names = "--messages-per-handler", description = "The backlog for each slow consumer.")
    int messagesPerHandler = 800;

    @Override
    public Integer call() throws Exception {
        try (BrokerProcess broker = options.newBroker()) {
            broker.start();
            drainKeyed(broker, "warm-up-keyed", Math.max(1, messages / WARM_UP_DIVISOR));
            drainUnkeyed(broker, "warm-up-unkeyed", Math.max(1, messages / WARM_UP_DIVISOR));

            Arrivals.Timing unkeyed = drainUnkeyed(broker, "unkeyed", messages);
            System.out.printf("%d consumers, no keys: %s%n", consumers, unkeyed.describe());
            Arrivals.Timing keyed = drainKeyed(broker, "keyed", messages);
            System.out.printf("%d consumers, %,d keys: %s%n", consumers, keys, keyed.describe());
            System.out.printf("ratio, keys to no keys: %.2f%n", keyed.rate() / unkeyed.rate());

            passStuckKey(broker, keyed);

            double fewRate = drainSlowly(broker, "few", fewHandlers);
            double manyRate = drainSlowly(broker, "many", manyHandlers);
            System.out.printf("ratio, %d consumers to %d: %.1f%n", manyHandlers, fewHandlers, manyRate / fewRate);
        }
        return ExitCode.OK;
    }

    private Arrivals.Timing drainUnkeyed(BrokerProcess broker, String queue, int count) throws Exception {
        new Publisher(
                        broker.channelTo(queue),
                        queue,
                        number -> Publisher.persistent().build())
                .publishUpTo(count);
        return new ConsumerGroup(consumers, prefetch).drain(broker, queue, count, number -> {});
    }

    private Arrivals.Timing drainKeyed(BrokerProcess broker, String queue, int count) throws Exception {
        return new KeyedBacklog(queue, count, keys).fillAndDrain(broker, new ConsumerGroup(consumers, prefetch), 0);
    }

    /** The other keys stand behind all of the stuck one's messages, so their first delivery marks the passing. */
    private void passStuckKey(BrokerProcess broker, Arrivals.Timing unhindered) throws Exception {
        StuckKey stuck = new StuckKey(broker, "stuck", stuckMessages);
        Arrivals.Timing others = drainKeyed(broker, "stuck", messages);
        System.out.printf(
                "first delivery past %,d messages of a stuck key: after %.2f s, against %.2f s without%n",
                stuckMessages, others.firstSeconds(), unhindered.firstSeconds());
        System.out.printf(
                "other keys from then on: %,.0f a second, against %,.0f without%n",
                others.rateFromFirst(), unhindered.rateFromFirst());
        System.out.printf("ratio, stuck key to none: %.2f%n", others.rateFromFirst() / unhindered.rateFromFirst());
        stuck.release();
    }

    private double drainSlowly(BrokerProcess broker, String queue, int handlers) throws Exception {
        Arrivals.Timing timing = new KeyedBacklog(queue, handlers * messagesPerHandler, keys)
                .fillAndDrain(broker, new ConsumerGroup(handlers, SLOW_PREFETCH), handlerMillis);
        System.out.printf("%d consumers, %d ms handler: %s%n", handlers, handlerMillis, timing.describe());
        return timing.rate();
    }
}
