package dev.waypost.bench;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what history costs the traffic, and how quickly it finds one message among very many. */
@Command(
        name = "history",
        description = "Compares the rate with and without history, then looks messages up by id and by key.")
final class HistoryScenario implements Callable<Integer> {
    private static final String QUEUE = "orders";
    private static final Pattern ACKED_ITEM = Pattern.compile("\"routing_key\":\"orders\",\"state\":\"acked\"");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--rounds", description = "How often the two rates are compared, after one round to warm up.")
    int rounds = 7;

    @Option(names = "--round-messages", description = "How many pass in each.")
    int roundMessages = 400_000;

    @Option(names = "--body-bytes", description = "The size of each message.")
    int bodyBytes = 100;

    @Option(names = "--messages", description = "How many pass before the look-ups; 0 for no look-ups.")
    int messages = 10_000_000;

    @Option(names = "--messages-per-key", description = "A key's messages are spread evenly over all of them.")
    int messagesPerKey = 10;

    @Option(names = "--look-ups", description = "How many of each kind.")
    int lookUps = 200;

    @Override
    public Integer call() throws Exception {
        if (rounds > 0) {
            compareRates();
        }
        if (messages > 0) {
            lookUp();
        }
        return ExitCode.OK;
    }

    private void compareRates() throws Exception {
        try (BrokerProcess withHistory = options.newBroker();
                BrokerProcess withoutHistory = options.newBroker("--history-size=0")) {
            Traffic with = new Traffic(withHistory, "x-other-key");
            Traffic without = new Traffic(withoutHistory, "x-other-key");
            with.pass(2L * roundMessages);
            without.pass(2L * roundMessages);
            double[] ratios = new double[rounds];
            for (int round = 0; round < rounds; round++) {
                double rateWith = with.pass(roundMessages);
                double rateWithout = without.pass(roundMessages);
                ratios[round] = rateWith / rateWithout;
                System.out.printf(
                        "a second, with history: %,.0f; without: %,.0f; ratio %.2f%n",
                        rateWith, rateWithout, ratios[round]);
            }
            Arrays.sort(ratios);
            System.out.printf("ratio, median of %d: %.2f%n", rounds, ratios[(rounds - 1) / 2]);
        }
    }

    private void lookUp() throws Exception {
        try (BrokerProcess broker = options.newBroker()) {
            System.out.printf(
                    "passed %,d messages at %,.0f a second%n",
                    messages, new Traffic(broker, KeyedBacklog.HEADER).pass(messages));
            SplittableRandom random = new SplittableRandom(1);
            System.out.printf("the first look-up: %.0f ms%n", millisToFind(broker, "id=order-0", 1));
            DoubleStream.Builder byId = DoubleStream.builder();
            DoubleStream.Builder byKey = DoubleStream.builder();
            for (int i = 0; i < lookUps; i++) {
                byId.add(millisToFind(broker, "id=order-" + random.nextInt(messages), 1));
                byKey.add(millisToFind(broker, "key=account-" + random.nextInt(keys()), messagesPerKey));
            }
            System.out.println("by id: " + Percentiles.ofMillis(byId.build()));
            System.out.println("by key: " + Percentiles.ofMillis(byKey.build()));
            broker.crashAndRestart();
            System.out.printf("the first look-up after that: %.0f ms%n", millisToFind(broker, "id=order-1", 1));
        }
    }

    /** Fails unless exactly {@code expected} acked messages are found. */
    private double millisToFind(BrokerProcess broker, String query, int expected) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(broker.httpAddress() + "/api/messages/%2F?" + query))
                .header("Authorization", BrokerProcess.GUEST_AUTHORIZATION)
                .build();
        Stopwatch asking = new Stopwatch();
        String answer = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
        double millis = asking.seconds() * 1000;
        if (ACKED_ITEM.matcher(answer).results().count() != expected) {
            throw new IllegalStateException(
                    "%s did not find %d acknowledged messages: %s".formatted(query, expected, answer));
        }
        return millis;
    }

    private int keys() {
        return Math.max(1, messages / messagesPerKey);
    }

    /** One publisher and one consumer at full speed. Each message has an id, a correlation id and one header. */
    private final class Traffic {
        private final NumberedPublisher publisher;
        private final CheckingConsumer consumer;
        private long total;

        Traffic(BrokerProcess broker, String header) throws Exception {
            SeededBodies bodies = new SeededBodies(bodyBytes);
            broker.start();
            publisher = new NumberedPublisher(
                    broker.channelTo(QUEUE), QUEUE, number -> properties(number, header), bodies::of);
            consumer = new CheckingConsumer(broker, QUEUE, bodies);
        }

        /** Passes this many messages, and returns the rate a second. */
        double pass(long count) throws Exception {
            total += count;
            Stopwatch passing = new Stopwatch();
            FutureTask<Long> receiving = new FutureTask<>(() -> {
                consumer.receiveUpTo(total);
                return count;
            });
            new Thread(receiving, "receiver").start();
            publisher.publishUpTo(total);
            return (double) receiving.get() / passing.seconds();
        }

        private BasicProperties properties(long number, String header) {
            return NumberedPublisher.persistent()
                    .messageId("order-" + number)
                    .correlationId("request-" + number)
                    .headers(Map.of(header, "account-" + number % keys()))
                    .build();
        }
    }
}
