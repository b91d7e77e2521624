package dev.waypost.bench.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bench.Parallel;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Event;
import dev.waypost.bus.Retry;
import dev.waypost.bus.Subscription;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** One process of {@code bench bus-kill}: a publisher or a subscriber, as an application would write it. */
final class BusApplication {
    static final String READY = "ready";
    static final String DUPLICATE = "the inbox stopped a duplicate";
    static final int PUBLISHERS = 3;
    static final int SUBSCRIBERS = 3;
    static final int ACCOUNTS = 40;

    private static final int THREADS = 4;
    private static final int WORKERS = PUBLISHERS * THREADS;

    private final BenchTables tables;
    private final Bus bus;

    private static final class DeliberateFailure extends RuntimeException {
        DeliberateFailure() {
            super("on purpose", null, false, false);
        }
    }

    private BusApplication(String database, URI broker) {
        tables = new BenchTables(database, 2 * THREADS);
        bus = tables.bus(broker).lease(Duration.ofSeconds(2)).build();
    }

    /** The arguments are the broker, then {@code subscribe INBOX} or {@code publish INDEX TRANSACTIONS RATE}. */
    public static void main(String[] arguments) {
        try {
            var parent = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            // The URL may hold a password, which a command line would show to everyone.
            var service = new BusApplication(parent.readLine(), URI.create(arguments[0]));
            new Thread(() -> endWith(parent)).start();
            if (arguments[1].equals("subscribe")) {
                service.subscribe(Boolean.parseBoolean(arguments[2]));
            } else {
                service.publish(
                        Integer.parseInt(arguments[2]), Long.parseLong(arguments[3]), Integer.parseInt(arguments[4]));
            }
        } catch (Exception e) {
            LoggerFactory.getLogger(BusApplication.class).error("The process failed", e);
            System.exit(1);
        }
    }

    private static void endWith(BufferedReader parent) {
        parent.lines().forEach(ignored -> {});
        System.exit(0);
    }

    private void subscribe(boolean inbox) {
        bus.monitor().listen(event -> {
            if (event.kind() == Event.Kind.DUPLICATE) {
                System.out.println(DUPLICATE);
            }
        });
        bus.subscribe(Subscription.to(TransferEvent.TOPIC, TransferEvent.class)
                .group("bench")
                .concurrency(THREADS)
                .retry(Retry.fixed(50, Duration.ofMillis(20)))
                .inboxRetention(inbox ? Duration.ofDays(1) : Duration.ZERO)
                .handle(BusApplication::takeEffect));
        start();
    }

    private static void takeEffect(Delivery<TransferEvent> delivery) throws SQLException {
        var transfer = delivery.payload();
        BenchTables.execute(
                delivery.connection(),
                "insert into #effects (token, account) values (?, ?)",
                transfer.token(),
                transfer.account());
        if (ThreadLocalRandom.current().nextInt(100) == 0) {
            throw new DeliberateFailure();
        }
    }

    /**
     * The transactions are numbered from 1 and shared among the workers. A restarted worker resumes after its last
     * commit.
     */
    private void publish(int index, long transactions, int rate) throws Exception {
        start();
        Parallel.run(THREADS, thread -> {
            int worker = index * THREADS + thread;
            long last = tables.number(
                    "select coalesce(max(number), ?) from #commits where mod(number, ?) = ?",
                    worker + 1 - WORKERS,
                    WORKERS,
                    (worker + 1) % WORKERS);
            for (long number = last + WORKERS; number <= transactions; number += WORKERS) {
                transact(number);
                LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(2_000_000_000L * WORKERS / rate));
            }
        });
    }

    private void transact(long number) throws SQLException {
        var random = ThreadLocalRandom.current();
        var transfer = new TransferEvent(number + "-" + Long.toHexString(random.nextLong()), random.nextInt(ACCOUNTS));
        try {
            bus.inTransaction(connection -> {
                record(connection, number, transfer);
                // The first form writes the outbox row at the commit, and the second at once, so a rollback has a row
                // to undo.
                if (random.nextInt(4) > 0) {
                    bus.publish(transfer.message());
                } else {
                    bus.publish(connection, transfer.message());
                }
                if (number % 10 == 0) {
                    throw new DeliberateFailure();
                }
            });
        } catch (DeliberateFailure rolledBack) {
            // The audit will see whether the event was delivered all the same.
        } catch (SQLException e) {
            // The killed process's commit of this number may have landed after this worker looked for its last.
            if (tables.number("select count(*) from #commits where number = ?", number) == 0) {
                throw e;
            }
        }
    }

    /**
     * An even account is locked, which makes its count of earlier commits exact. An odd one is ordered by the bus
     * alone.
     */
    private static void record(Connection connection, long number, TransferEvent transfer) throws SQLException {
        if (transfer.account() % 2 == 0) {
            BenchTables.execute(connection, "select id from #accounts where id = ? for update", transfer.account());
        }
        long earlier =
                BenchTables.number(connection, "select count(*) from #commits where account = ?", transfer.account());
        BenchTables.execute(
                connection,
                "insert into #commits values (?, ?, ?, ?)",
                number,
                transfer.token(),
                transfer.account(),
                earlier);
    }

    private void start() {
        bus.start();
        System.out.println(READY);
    }
}
