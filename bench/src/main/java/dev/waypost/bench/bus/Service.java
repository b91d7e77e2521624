package dev.waypost.bench.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bench.Threads;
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
final class Service {
    static final String READY = "ready";
    static final String DUPLICATE = "the inbox stopped a duplicate";
    static final int PUBLISHERS = 3;
    static final int SUBSCRIBERS = 3;
    static final int ACCOUNTS = 40;

    private static final int THREADS = 4;
    private static final int LANES = PUBLISHERS * THREADS;

    private final Tables tables;
    private final Bus bus;

    private static final class OnPurpose extends RuntimeException {
        OnPurpose() {
            super("on purpose", null, false, false);
        }
    }

    private Service(String database, URI broker) {
        tables = new Tables(database, 2 * THREADS);
        bus = tables.bus(broker).lease(Duration.ofSeconds(2)).build();
    }

    /** The arguments are the broker, then {@code subscribe INBOX} or {@code publish INDEX TRANSACTIONS RATE}. */
    public static void main(String[] arguments) {
        try {
            var parent = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            // The URL may hold a password, which a command line would show to everyone.
            var service = new Service(parent.readLine(), URI.create(arguments[0]));
            new Thread(() -> endWith(parent)).start();
            if (arguments[1].equals("subscribe")) {
                service.subscribe(Boolean.parseBoolean(arguments[2]));
            } else {
                service.publish(
                        Integer.parseInt(arguments[2]), Long.parseLong(arguments[3]), Integer.parseInt(arguments[4]));
            }
        } catch (Exception e) {
            LoggerFactory.getLogger(Service.class).error("The process failed", e);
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
        bus.subscribe(Subscription.to(Transfer.TOPIC, Transfer.class)
                .group("bench")
                .concurrency(THREADS)
                .retry(Retry.fixed(50, Duration.ofMillis(20)))
                .inboxRetention(inbox ? Duration.ofDays(1) : Duration.ZERO)
                .handle(Service::takeEffect));
        start();
    }

    private static void takeEffect(Delivery<Transfer> delivery) throws SQLException {
        var transfer = delivery.payload();
        Tables.execute(
                delivery.connection(),
                "insert into #effects (token, account) values (?, ?)",
                transfer.token(),
                transfer.account());
        if (ThreadLocalRandom.current().nextInt(100) == 0) {
            throw new OnPurpose();
        }
    }

    /**
     * The transactions are numbered from 1 and shared among the workers. A restarted worker resumes after its last
     * commit.
     */
    private void publish(int index, long transactions, int rate) throws Exception {
        start();
        Threads.run(THREADS, thread -> {
            int lane = index * THREADS + thread;
            long last = tables.number(
                    "select coalesce(max(number), ?) from #commits where mod(number, ?) = ?",
                    lane + 1 - LANES,
                    LANES,
                    (lane + 1) % LANES);
            for (long number = last + LANES; number <= transactions; number += LANES) {
                transact(number);
                LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(2_000_000_000L * LANES / rate));
            }
        });
    }

    private void transact(long number) throws SQLException {
        var random = ThreadLocalRandom.current();
        var transfer = new Transfer(number + "-" + Long.toHexString(random.nextLong()), random.nextInt(ACCOUNTS));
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
                    throw new OnPurpose();
                }
            });
        } catch (OnPurpose rolledBack) {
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
    private static void record(Connection connection, long number, Transfer transfer) throws SQLException {
        if (transfer.account() % 2 == 0) {
            Tables.execute(connection, "select id from #accounts where id = ? for update", transfer.account());
        }
        long earlier = Tables.number(connection, "select count(*) from #commits where account = ?", transfer.account());
        Tables.execute(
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
