package dev.waypost.bench.bus;

import static java.util.Objects.requireNonNull;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.Percentiles;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Subscription;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures from just before a publisher's commit to the first line of the handler. */
@Command(name = "bus-latency", description = "Commits events at a steady rate, and times each until its handler runs.")
public final class BusLatencyScenario implements Callable<Integer> {
    private static final int THREADS = 8;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Mixin
    DatabaseOption database = new DatabaseOption();

    @Option(names = "--rate", description = "Events a second.")
    int rate = 200;

    @Option(names = "--warm-up", description = "Seconds that are left out, before each measurement.")
    int warmUpSeconds = 15;

    @Option(names = "--seconds", description = "How long each measurement is.")
    int seconds = 30;

    @Option(names = "--keys", split = ",", description = "A measurement for each number of order keys; 0 is without.")
    List<Integer> keyCounts = List.of(0, 100);

    private final Map<Long, Double> millisByNumber = new ConcurrentHashMap<>();
    private final Semaphore handled = new Semaphore(0);

    @Override
    public Integer call() throws Exception {
        try (var tables = database.open(2 * THREADS);
                var subscribersTables = new BenchTables(tables.url(), 2 * THREADS);
                var broker = options.newBroker()) {
            OrderPlaced.createTable(tables);
            broker.start();
            try (var publisher = tables.bus(broker.uri()).build();
                    var subscriber = subscribersTables.bus(broker.uri()).build()) {
                subscriber.subscribe(Subscription.to(OrderPlaced.TOPIC, OrderPlaced.class)
                        .group("bench")
                        .concurrency(THREADS)
                        .handle(this::time));
                subscriber.start();
                publisher.start();
                for (int keys : keyCounts) {
                    measure(publisher, keys);
                }
            }
        }
        return ExitCode.OK;
    }

    private void time(Delivery<OrderPlaced> delivery) {
        var order = delivery.payload();
        if (millisByNumber.putIfAbsent(order.number(), (System.nanoTime() - order.publishedAtNanos()) / 1e6) == null) {
            handled.release();
        }
    }

    private void measure(Bus publisher, int keys) throws Exception {
        long first = millisByNumber.size();
        int count = rate * (warmUpSeconds + seconds);
        var running = new Stopwatch();
        Parallel.run(THREADS, thread -> {
            for (int i = thread; i < count; i += THREADS) {
                // Paced by the clock and not by the last commit, so that slowness does not lower the load.
                LockSupport.parkNanos((long) (((double) i / rate - running.seconds()) * 1e9));
                long number = first + i;
                publisher.inTransaction(connection ->
                        publisher.publish(OrderPlaced.place(connection, number).message(keys)));
            }
        });
        double achieved = count / running.seconds();
        if (!handled.tryAcquire(count, 1, TimeUnit.MINUTES)) {
            throw new IllegalStateException((count - handled.availablePermits()) + " events did not reach the handler");
        }
        var millis = LongStream.range(first + (long) rate * warmUpSeconds, first + count)
                .mapToDouble(number -> requireNonNull(millisByNumber.get(number)));
        System.out.printf(
                "%,d keys, %.0f events a second, commit to handler: %s%n",
                keys, achieved, Percentiles.ofMillis(millis));
    }
}
