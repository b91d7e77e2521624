package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OrderTest {
    private static final int KEYS = 6;

    @RegisterExtension
    final WaypostExtension waypost = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(waypost::amqpUri);

    record Step(int account, int number) {}

    @Test
    void theOrderIsThatOfTheCommitsNotOfThePublishes() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var received = collect(bus, "orders.*", "billing");

        bus.inTransaction(connection -> {
            bus.publish(Message.of("orders.paid", "published first").key("k"));
            CompletableFuture.runAsync(() -> bus.publish(
                            Message.of("orders.placed", "committed first").key("k")))
                    .get();
        });

        assertThat(List.of(next(received), next(received))).containsExactly("committed first", "published first");
    }

    @ParameterizedTest
    @EnumSource
    void transactionsThatNameKeysInOppositeOrdersDoNotDeadlock(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(fixture.builder(database));

        inThreads(4, thread -> {
            for (int round = 0; round < 15; round++) {
                var keys = thread % 2 == 0 ? List.of("a" + round, "b" + round) : List.of("b" + round, "a" + round);
                bus.inTransaction(connection -> keys.forEach(
                        key -> bus.publish(Message.of("orders", "m").key(key))));
            }
        });

        assertThat(database.column("select count(distinct key_sequence) from waypost_outbox group by key_hash"))
                .hasSize(30)
                .containsOnly("4");
    }

    @ParameterizedTest
    @EnumSource
    void everyCommittedEventTakesEffectOnceAndInOrderThroughFailures(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        database.execute("create table accounts (id int primary key, published int)");
        IntStream.range(0, KEYS).forEach(id -> database.execute("insert into accounts values (?, 0)", id));
        database.execute("create table applied (id int primary key, number int)");
        IntStream.range(0, KEYS).forEach(id -> database.execute("insert into applied values (?, 0)", id));
        var wrong = new CopyOnWriteArrayList<Step>();
        var instances =
                Stream.generate(() -> instance(database, wrong)).limit(3).toList();

        inThreads(6, thread -> {
            var random = new Random(thread);
            for (int i = 0; i < 60; i++) {
                publishNextStep(instances.get(thread % 3), random.nextInt(KEYS), random.nextInt(10) == 0);
                if (thread == 0 && i % 25 == 10) {
                    waypost.restart();
                }
            }
        });

        var published = database.column("select published from accounts order by id");
        await().untilAsserted(() -> {
            assertThat(database.column("select number from applied order by id"))
                    .isEqualTo(published);
            assertThat(database.count("waypost_outbox")).isZero();
        });
        assertThat(wrong).isEmpty();
        assertThat(published.stream().mapToInt(Integer::parseInt).sum()).isBetween(300, 359);
    }

    private Bus instance(TestDatabase database, List<Step> wrong) {
        var bus = fixture.bus(fixture.builder(database));
        bus.subscribe(Subscription.to("steps.*", Step.class)
                .group("apply")
                .concurrency(3)
                .retry(Retry.fixed(40, Duration.ofMillis(5)))
                .handle(delivery -> {
                    var step = delivery.payload();
                    try (var statement = delivery.connection().createStatement()) {
                        if (statement.executeUpdate(
                                        "update applied set number = number + 1 where id = %d and number = %d"
                                                .formatted(step.account(), step.number() - 1))
                                == 0) {
                            wrong.add(step);
                        }
                    }
                    if (step.number() % 7 == 0 && delivery.attempt() == 1) {
                        throw new IOException("fails once");
                    }
                }));
        return bus.start();
    }

    private static void publishNextStep(Bus bus, int account, boolean rollBack) throws Exception {
        try {
            bus.inTransaction(connection -> {
                try (var statement = connection.createStatement()) {
                    statement.executeUpdate("update accounts set published = published + 1 where id = " + account);
                    var row = statement.executeQuery("select published from accounts where id = " + account);
                    row.next();
                    int number = row.getInt(1);
                    bus.publish(Message.of("steps." + number % 2, new Step(account, number))
                            .key("a" + account));
                }
                if (rollBack) {
                    throw new IOException("rolled back");
                }
            });
        } catch (IOException e) {
            assertThat(rollBack).isTrue();
        }
    }

    private interface Task {
        void run(int thread) throws Exception;
    }

    private static void inThreads(int count, Task task) throws Exception {
        var pool = Executors.newFixedThreadPool(count);
        try {
            List<Callable<Object>> tasks = IntStream.range(0, count)
                    .<Callable<Object>>mapToObj(thread -> () -> {
                        task.run(thread);
                        return thread;
                    })
                    .toList();
            for (var result : pool.invokeAll(tasks)) {
                result.get();
            }
        } finally {
            pool.shutdown();
        }
    }

    @ParameterizedTest
    @EnumSource
    void bothWaysToPublishKeepTheirOrderInOneTransaction(DatabaseServer server) throws Exception {
        var bus = fixture.bus(fixture.database(server));
        var received = collect(bus, "orders", "billing");

        bus.inTransaction(connection -> {
            bus.publish(connection, Message.of("orders", "a").key("k"));
            bus.publish(Message.of("orders", "cancelled").key("k").id("7").delay(Duration.ZERO));
            bus.publish(Message.of("orders", "b").key("k"));
            bus.publish(connection, Message.of("orders", "c").key("k"));
            bus.cancel(connection, "7");
        });

        await().until(() -> bus.monitor().backlog().waiting() == 0);
        bus.publish(Message.of("orders", "d").key("k"));
        assertThat(List.of(next(received), next(received), next(received), next(received)))
                .containsExactly("a", "b", "c", "d");
    }

    @Test
    void mariaDbsSnapshotIsolationDoesNotFailTheLaterTransactionOfAKey() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.MARIADB));
        var received = collect(bus, "orders", "billing");
        bus.publish(Message.of("orders", "a").key("k"));

        bus.inTransaction(connection -> {
            TestDatabase.execute(connection, "set session innodb_snapshot_isolation = on");
            TestDatabase.execute(connection, "select * from effects");
            CompletableFuture.runAsync(
                            () -> bus.publish(Message.of("orders", "b").key("k")))
                    .get();
            bus.publish(Message.of("orders", "c").key("k"));
        });

        assertThat(List.of(next(received), next(received), next(received))).containsExactly("a", "b", "c");
    }
}
