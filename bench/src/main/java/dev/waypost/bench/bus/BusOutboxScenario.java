package dev.waypost.bench.bus;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bus.Bus;
import java.net.URI;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares transactions that publish with the same transactions that make one plain insert instead. */
@Command(
        name = "bus-outbox",
        description = "Measures the outbox's rate, sending included, against that of a plain extra insert.")
public final class BusOutboxScenario implements Callable<Integer> {
    private static final String GROUP = "bench";

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Mixin
    DatabaseOption database = new DatabaseOption();

    @Option(names = "--threads", description = "Transactions at once.")
    int threads = 8;

    @Option(names = "--seconds", description = "How long each side of a round commits.")
    int seconds = 10;

    @Option(names = "--rounds", description = "How many rounds count, after one to warm up.")
    int rounds = 3;

    @Option(names = "--keys", split = ",", description = "A measurement for each number of order keys; 0 is without.")
    List<Integer> keyCounts = List.of(0, 1000);

    private final AtomicLong numbers = new AtomicLong();

    private interface Transaction {
        void commit(long number) throws SQLException;
    }

    @Override
    public Integer call() throws Exception {
        try (var tables = database.open(threads + 6);
                var broker = options.newBroker()) {
            OrderPlaced.createTable(tables);
            tables.execute("create table #plain (number bigint primary key, payload varchar(300))");
            broker.start();
            leaveAQueueWithNoConsumer(broker.uri());
            try (var bus = tables.bus(broker.uri()).build().start()) {
                for (int keys : keyCounts) {
                    compare(tables, bus, keys, broker.uri());
                }
            }
        }
        return ExitCode.OK;
    }

    private void compare(BenchTables tables, Bus bus, int keys, URI broker) throws Exception {
        var ratios = new ArrayList<Double>();
        for (int round = 0; round <= rounds; round++) {
            var plain = new Stopwatch();
            double plainRate = commitForAWhile(number -> insertPlainly(tables, number)) / plain.seconds();

            var publishing = new Stopwatch();
            long published = commitForAWhile(number -> bus.inTransaction(connection ->
                    bus.publish(OrderPlaced.place(connection, number).message(keys))));
            awaitEmptyOutbox(tables);
            double outboxRate = published / publishing.seconds();
            purgeExpecting(published, broker);

            System.out.printf(
                    "%,d keys, %s: plain insert %,.0f a second, outbox %,.0f a second, ratio %.2f%n",
                    keys, round == 0 ? "warm-up" : "round " + round, plainRate, outboxRate, outboxRate / plainRate);
            ratios.add(outboxRate / plainRate);
        }
        System.out.printf(
                "%,d keys: mean ratio %.2f%n",
                keys, ratios.stream().skip(1).collect(Collectors.averagingDouble(ratio -> ratio)));
    }

    private long commitForAWhile(Transaction transaction) throws Exception {
        long before = numbers.get();
        var running = new Stopwatch();
        Parallel.run(threads, thread -> {
            while (running.seconds() < seconds) {
                transaction.commit(numbers.getAndIncrement());
            }
        });
        return numbers.get() - before;
    }

    private static void insertPlainly(BenchTables tables, long number) throws SQLException {
        try (var connection = tables.connection()) {
            connection.setAutoCommit(false);
            BenchTables.execute(
                    connection,
                    "insert into #plain values (?, ?)",
                    number,
                    OrderPlaced.place(connection, number).toString());
            connection.commit();
        }
    }

    /** A row leaves the outbox only once the broker has confirmed it. */
    private static void awaitEmptyOutbox(BenchTables tables) throws SQLException, InterruptedException {
        var waiting = new Stopwatch();
        while (tables.number("select count(*) from (select id from #outbox limit 1) as any_row") > 0) {
            if (waiting.seconds() > 300) {
                throw new IllegalStateException("the outbox is not empty five minutes after the last commit");
            }
            Thread.sleep(20);
        }
    }

    private static void leaveAQueueWithNoConsumer(URI broker) {
        try (var bus = Bus.builder().broker(broker).build()) {
            bus.subscribe(OrderPlaced.TOPIC, GROUP, OrderPlaced.class, delivery -> {});
            bus.start();
        }
    }

    /** Purges the queue, and fails if it has too few messages. Extra ones are duplicates, which an inbox would drop. */
    private static void purgeExpecting(long published, URI broker) throws Exception {
        var clients = new ConnectionFactory();
        clients.setUri(broker);
        try (var connection = clients.newConnection()) {
            int queued = connection.createChannel().queuePurge(GROUP).getMessageCount();
            if (queued < published) {
                throw new IllegalStateException(
                        "%,d events committed, but the queue has %,d".formatted(published, queued));
            }
        }
    }
}
