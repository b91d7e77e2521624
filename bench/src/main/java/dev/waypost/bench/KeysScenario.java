package dev.waypost.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what order by key costs, that it scales with consumers, and that one key holds up no other. */
@Command(
        name = "keys",
        description = "Drains backlogs with and without order keys, past a stuck key, and with slow handlers.")
final class KeysScenario implements Callable<Integer> {
    /** One message in the handler and one waiting; more would block keys that an idle consumer could take. */
    private static final int SLOW_PREFETCH = 2;
    /** Stands in for the order key, so that the client has as much to decode with and without keys. */
    private static final String PLAIN_HEADER = "x-other-key";

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--keys", description = "How many keys the messages are spread over, at random.")
    int keys = 10_000;

    @Option(names = "--messages", description = "The size of each backlog that is drained at full speed.")
    int messages = 500_000;

    @Option(names = "--rounds", description = "How often the two are compared, after one round to warm up.")
    int rounds = 3;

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
            compare(broker, "warm-up");
            List<Round> measured = new ArrayList<>();
            for (int round = 1; round <= rounds; round++) {
                measured.add(compare(broker, "round-" + round));
            }
            measured.sort(Comparator.comparingDouble(Round::ratio));
            System.out.printf(
                    "ratio, keys to no keys, median of %d: %.2f%n",
                    rounds, measured.get((rounds - 1) / 2).ratio());

            measured.sort(Comparator.comparingDouble(round -> round.keyed().rate()));
            passStuckKey(broker, measured.get((rounds - 1) / 2).keyed());

            double fewRate = drainSlowly(broker, "few", fewHandlers);
            double manyRate = drainSlowly(broker, "many", manyHandlers);
            System.out.printf("ratio, %d consumers to %d: %.1f%n", manyHandlers, fewHandlers, manyRate / fewRate);
        }
        return ExitCode.OK;
    }

    private Round compare(BrokerProcess broker, String name) throws Exception {
        Round round = new Round(
                drainUnkeyed(broker, name + "-unkeyed", messages), drainKeyed(broker, name + "-keyed", messages));
        System.out.printf(
                "%s, %d consumers: %,.0f a second with no keys, %,.0f with %,d keys%n",
                name, consumers, round.unkeyed().rate(), round.keyed().rate(), keys);
        return round;
    }

    private ArrivalTracker.Timing drainUnkeyed(BrokerProcess broker, String queue, int count) throws Exception {
        new NumberedPublisher(
                        broker.channelTo(queue),
                        queue,
                        number -> NumberedPublisher.persistent()
                                .headers(Map.of(PLAIN_HEADER, "k" + number % keys))
                                .build())
                .publishUpTo(count);
        return new ConsumerGroup(consumers, prefetch).drain(broker, queue, count, number -> {});
    }

    private ArrivalTracker.Timing drainKeyed(BrokerProcess broker, String queue, int count) throws Exception {
        return new KeyedBacklog(queue, count, keys).fillAndDrain(broker, new ConsumerGroup(consumers, prefetch), 0);
    }

    /** The other keys' messages are queued behind all of the stuck key's, so their first delivery times the skip. */
    private void passStuckKey(BrokerProcess broker, ArrivalTracker.Timing unhindered) throws Exception {
        StuckKey stuck = new StuckKey(broker, "stuck", stuckMessages);
        ArrivalTracker.Timing others = drainKeyed(broker, "stuck", messages);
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
        ArrivalTracker.Timing timing = new KeyedBacklog(queue, handlers * messagesPerHandler, keys)
                .fillAndDrain(broker, new ConsumerGroup(handlers, SLOW_PREFETCH), handlerMillis);
        System.out.printf("%d consumers, %d ms handler: %s%n", handlers, handlerMillis, timing.describe());
        return timing.rate();
    }

    private record Round(ArrivalTracker.Timing unkeyed, ArrivalTracker.Timing keyed) {
        double ratio() {
            return keyed.rate() / unkeyed.rate();
        }
    }
}
