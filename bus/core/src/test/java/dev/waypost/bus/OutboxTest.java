package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.effect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OutboxTest {
    private static final Duration NEVER = Duration.ofHours(1);

    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create(builder -> builder.maxMessageSize(1 << 20));

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @ParameterizedTest
    @EnumSource
    void sendsStraightAfterACommitAndNeverAfterARollback(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(fixture.builder(database)
                        .historyPayloads(true)
                        .pollInterval(NEVER)
                        .lease(NEVER))
                .start();
        var received = collect(bus, "orders", "billing");

        assertThatThrownBy(() -> bus.inTransaction(connection -> {
                    effect(connection, "rolled back");
                    bus.publish(Message.of("orders", "rolled back").key("k"));
                    throw new IOException("no");
                }))
                .isInstanceOf(IOException.class);
        bus.inTransaction(connection -> {
            effect(connection, "committed");
            bus.publish(Message.of("orders", "committed").key("k"));
        });
        assertThat(next(received)).isEqualTo("committed");
        bus.publish("orders", "alone");

        assertThat(next(received)).isEqualTo("alone");
        assertThat(database.column("select what from effects")).containsExactly("committed");
        await().until(() -> database.count("waypost_outbox") == 0);
        assertThat(bus.monitor().sent(10))
                .extracting(Monitor.Entry::payload)
                .containsExactlyInAnyOrder("\"alone\"", "\"committed\"");
    }

    @ParameterizedTest
    @EnumSource
    void aRollbackToASavepointTakesItsMessagesAlong(DatabaseServer server) throws Exception {
        var bus = fixture.bus(fixture.database(server));
        var received = collect(bus, "orders", "billing");

        bus.inTransaction(connection -> {
            var beforeAny = connection.setSavepoint();
            bus.publish(Message.of("orders", "undone first").key("k"));
            connection.rollback(beforeAny);
            bus.publish(Message.of("orders", "first").key("k"));
            var afterOne = connection.setSavepoint();
            bus.publish(Message.of("orders", "undone second").key("k"));
            connection.rollback(afterOne);
            bus.publish(Message.of("orders", "second").key("k"));
        });

        assertThat(List.of(next(received), next(received))).containsExactly("first", "second");
    }

    @ParameterizedTest
    @EnumSource
    void aCommitThatHangsDoesNotHoldUpARelayThatStarts(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var received = collect(fixture.bus(), "orders", "billing");
        var bus = fixture.bus(fixture.builder(database));
        bus.publish("orders", "left behind");
        database.execute("update waypost_outbox set lease_owner = null, attempts = 1, due_at = due_at + 3600000");

        try (var hanging = database.dataSource().getConnection()) {
            hanging.setAutoCommit(false);
            TestDatabase.execute(hanging, """
                    insert into waypost_outbox (id, message_id, topic, attributes, payload, cancels, attempts, \
                    created_at, due_at) values (1, 'id', 'orders', '', ?, 0, 0, 0, ?)""", new byte[0], Long.MAX_VALUE);
            bus.start();

            assertThat(received.poll(20, TimeUnit.SECONDS)).isEqualTo("left behind");
        }
    }

    @Test
    void workCannotEndTheTransactionBehindTheBussBack() {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));

        assertThatThrownBy(() -> bus.inTransaction(Connection::commit)).hasMessageContaining("The bus ends this");
        assertThatThrownBy(() -> bus.inTransaction(Connection::rollback)).hasMessageContaining("The bus ends this");
    }

    @ParameterizedTest
    @EnumSource
    void joinsACallersOwnConnectionWhichHoldsUpNobodyElse(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(database);
        var received = collect(bus, "orders", "billing");

        try (var connection = database.dataSource().getConnection()) {
            assertThatThrownBy(() -> bus.publish(connection, Message.of("orders", "x")))
                    .hasMessageContaining("auto-commit");
            connection.setAutoCommit(false);
            bus.publish(connection, Message.of("orders", "rolled back").key("k"));
            connection.rollback();
            bus.publish(connection, Message.of("orders", "slow").key("k"));

            bus.inTransaction(other -> IntStream.range(0, 20)
                    .forEach(i -> bus.publish(Message.of("orders", "quick").key("q" + i))));
            for (int i = 0; i < 20; i++) {
                assertThat(next(received)).isEqualTo("quick");
            }
            await().atMost(Duration.ofSeconds(15)).until(() -> database.count("waypost_outbox") == 0);
            connection.commit();
        }

        assertThat(next(received)).isEqualTo("slow");
    }

    @ParameterizedTest
    @EnumSource
    void aMessageWithNoSubscriberWaitsVisiblyAndHoldsUpNoOtherTopic(DatabaseServer server) throws Exception {
        var bus = fixture.bus(fixture.database(server));
        var others = collect(bus, "payments", "billing");

        bus.publish(Message.of("orders", "first").key("k").id("one"));
        bus.publish(Message.of("orders", "second").key("k"));
        bus.publish(Message.of("orders", "nobody cares").allowUnrouted());
        bus.publish("payments", "passes");

        assertThat(next(others)).isEqualTo("passes");
        await().untilAsserted(() -> {
            assertThat(bus.monitor().backlog()).extracting("waiting", "stuck").containsExactly(2L, 1L);
            assertThat(bus.monitor().waiting(10).get(0))
                    .extracting("id", "topic", "key", "payload", "error")
                    .containsExactly("one", "orders", "k", "\"first\"", "No subscriber takes this message yet");
        });
        var late = collect(fixture.bus(), "orders", "late");
        assertThat(List.of(next(late), next(late))).containsExactly("first", "second");
    }

    @Test
    void aMessageThatTheBrokerRefusesTakesNoOtherWithIt() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var received = collect(bus, "orders", "billing");

        bus.inTransaction(connection -> {
            bus.publish("orders", "before");
            bus.publish("orders", "x".repeat(2 << 20));
            bus.publish("orders", "after");
        });

        assertThat(List.of(next(received), next(received))).containsExactly("before", "after");
        await().untilAsserted(() -> assertThat(bus.monitor().waiting(10))
                .singleElement()
                .satisfies(entry -> {
                    assertThat(entry.error()).contains("max-message-size");
                    assertThat(entry.payload()).hasSize(65536);
                    assertThat(entry.payloadBytes()).isEqualTo((2 << 20) + 2);
                }));
    }

    @ParameterizedTest
    @EnumSource
    void aRelayWaitsOutACrashedInstancesLeaseAndTheFastPathDoesNotOvertake(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var survivor = fixture.bus(database);
        var received = collect(survivor, "orders", "billing");
        var crashing = fixture.bus(
                        fixture.builder(database).lease(NEVER).transactions(new CrashAfterCommitTransactions(database)))
                .start();

        crashing.publish(Message.of("orders", "left behind").key("k"));
        survivor.publish(Message.of("orders", "behind it").key("k"));
        survivor.publish(Message.of("orders", "another key").key("K"));

        assertThat(next(received)).isEqualTo("another key");
        await().until(() -> database.count("waypost_outbox") == 2
                && database.count("waypost_outbox where lease_owner is null") == 1);
        assertThat(received).isEmpty();
        database.execute("update waypost_outbox set due_at = due_at - ?", NEVER.toMillis());
        assertThat(List.of(next(received), next(received))).containsExactly("left behind", "behind it");
    }

    @ParameterizedTest
    @EnumSource
    void relaysShareABacklogWithoutSendingARowTwice(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var received = collect(fixture.bus(), "orders", "billing");
        var stopped = fixture.bus(fixture.builder(database));
        stopped.inTransaction(connection -> {
            for (int i = 0; i < 1500; i++) {
                var message = Message.of("orders", "m" + i);
                stopped.publish(i % 5 == 0 ? message.key("k" + i % 7) : message);
            }
        });

        var relays = Stream.generate(() -> fixture.bus(fixture.builder(database).lease(NEVER)))
                .limit(3)
                .toList();
        var events = relays.stream().map(BusFixture::events).toList();
        relays.parallelStream().forEach(Bus::start);

        await().until(() -> database.count("waypost_outbox") == 0 && received.size() >= 1500);
        assertThat(events.stream().flatMap(List::stream)).hasSize(1500).containsOnly(Event.Kind.SENT);
        assertThat(received).doesNotHaveDuplicates();
    }

    @Test
    void closingSendsWhatHasCommitted() {
        var database = fixture.database(DatabaseServer.H2);
        collect(fixture.bus(), "orders", "billing");
        var bus = fixture.bus(database);

        bus.inTransaction(connection -> IntStream.range(0, 200)
                .forEach(i -> bus.publish(Message.of("orders", "m").key("k"))));
        bus.close();

        assertThat(database.count("waypost_outbox")).isZero();
        assertThat(database.count("waypost_history")).isEqualTo(200);
    }

    @ParameterizedTest
    @EnumSource
    void textAndBytesComeThroughTheTableUnchanged(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var odd = "ü 😀 '\"; -- #outbox :now &a=b %20 \\ ?";
        var body = new byte[] {0, -1, 39, 92, -128};
        fixture.bus(fixture.builder(database))
                .publish(Message.of("orders.größe😀", body)
                        .id(odd)
                        .key(odd)
                        .tags(" a ", "b")
                        .header(odd, odd + "\0\n")
                        .header("empty", ""));

        var received = new LinkedBlockingQueue<Delivery<byte[]>>();
        fixture.bus(database).subscribe("orders.*", "billing", byte[].class, received::add);

        var delivery = next(received);
        assertThat(delivery.payload()).isEqualTo(body);
        assertThat(List.of(delivery.id(), delivery.key(), delivery.topic()))
                .containsExactly(odd, odd, "orders.größe😀");
        assertThat(delivery.tags()).containsExactly("a", "b");
        assertThat(delivery.headers()).isEqualTo(Map.of(odd, odd + "\0\n", "empty", ""));
    }

    @ParameterizedTest
    @EnumSource
    void aSwallowedDeadlockSendsNothing(DatabaseServer server) {
        var database = fixture.database(server);
        database.execute("create table locks (id int primary key, n int)");
        database.execute("insert into locks values (0, 0), (1, 0)");
        var bus = fixture.bus(fixture.builder(database));
        var bothHoldOne = new CountDownLatch(2);

        var transactions = Stream.of(0, 1)
                .map(first -> CompletableFuture.runAsync(
                        () -> bus.inTransaction(connection -> {
                            try {
                                effect(connection, "work");
                                bus.publish("orders", "m");
                                TestDatabase.execute(connection, "update locks set n = 1 where id = " + first);
                                bothHoldOne.countDown();
                                bothHoldOne.await();
                                TestDatabase.execute(connection, "update locks set n = 1 where id = " + (1 - first));
                            } catch (SQLException | InterruptedException e) {
                                // Swallowed, as a careless application would.
                            }
                        }),
                        work -> new Thread(work).start()))
                .toList();

        await().until(() -> transactions.stream().allMatch(CompletableFuture::isDone));
        assertThat(database.count("waypost_outbox"))
                .isEqualTo(database.count("effects"))
                .isLessThan(2);
        assertThat(database.count("waypost_inbox")).isZero();
    }
}
