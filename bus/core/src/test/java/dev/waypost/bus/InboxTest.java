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
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InboxTest {
    private static final Retry QUICKLY = Retry.fixed(10, Duration.ofMillis(5));

    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private static Subscription.Builder<String> orders() {
        return Subscription.to("orders", String.class).group("billing").retry(QUICKLY);
    }

    @ParameterizedTest
    @EnumSource
    void copiesOfAMessageTakeEffectOnceInEachGroupEvenAtTheSameTime(DatabaseServer server) {
        var database = fixture.database(server);
        var bus = fixture.bus(database);
        var events = BusFixture.events(bus);
        for (String group : List.of("billing", "shipping")) {
            bus.subscribe(
                    orders().group(group).concurrency(4).handle(it -> effect(it.connection(), group + " " + it.id())));
        }

        bus.inTransaction(connection -> Stream.of("a", "a", "a", "A", "a ")
                .forEach(id -> bus.publish(Message.of("orders", "m").id(id))));

        await().until(() -> Collections.frequency(events, Event.Kind.DUPLICATE) == 4
                && Collections.frequency(events, Event.Kind.HANDLED) == 6);
        assertThat(database.column("select what from effects"))
                .containsExactlyInAnyOrder(
                        "billing a", "billing A", "billing a ", "shipping a", "shipping A", "shipping a ");
    }

    @Test
    void aBusinessKeyStandsInForTheId() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var received = new LinkedBlockingQueue<String>();
        bus.subscribe(orders().businessKey(Delivery::payload).handle(it -> received.add(it.payload())));

        Stream.of("7", "7", "8")
                .forEach(order -> bus.publish(Message.of("orders", order).key("k")));

        assertThat(List.of(next(received), next(received))).containsExactly("7", "8");
    }

    @Test
    void withNoRetentionADuplicateRunsAgain() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var received = new LinkedBlockingQueue<String>();
        bus.subscribe(orders().inboxRetention(Duration.ZERO).handle(it -> received.add(it.id())));

        Stream.of("a", "a").forEach(id -> bus.publish(Message.of("orders", "m").id(id)));

        assertThat(List.of(next(received), next(received))).containsExactly("a", "a");
    }

    @ParameterizedTest
    @EnumSource
    void anExceptionAnErrorOrAnInterruptUndoesTheWritesThePublishesAndTheMarker(DatabaseServer server)
            throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(database);
        var followUps = collect(bus, "invoices", "mail");
        bus.subscribe(orders().handle(it -> {
            effect(it.connection(), "attempt " + it.attempt());
            bus.publish(Message.of("invoices", "attempt " + it.attempt()).key("k"));
            switch (it.attempt()) {
                case 1 -> throw new IOException("checked");
                case 2 -> throw new OutOfMemoryError("an error");
                case 3 -> throw new InterruptedException();
                case 4 -> Thread.currentThread().interrupt();
                default -> {}
            }
        }));

        bus.publish("orders", "m");

        assertThat(next(followUps)).isEqualTo("attempt 5");
        assertThat(database.column("select what from effects")).containsExactly("attempt 5");
    }

    @Test
    void aSwallowedErrorThatAbortedTheTransactionIsNoSuccess() {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var bus = fixture.bus(database);
        bus.subscribe(orders().handle(it -> {
            effect(it.connection(), "attempt " + it.attempt());
            if (it.attempt() == 1) {
                assertThatThrownBy(() -> TestDatabase.execute(it.connection(), "select 1 / 0"))
                        .isInstanceOf(SQLException.class);
            }
        }));

        bus.publish("orders", "m");

        await().untilAsserted(() ->
                assertThat(database.column("select what from effects")).containsExactly("attempt 2"));
    }

    @ParameterizedTest
    @EnumSource
    void aHandlerThatIsCutOffFromTheBrokerIsNeitherRepeatedNorOvertaken(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(database);
        var runs = new CopyOnWriteArrayList<String>();
        var release = new CountDownLatch(1);
        bus.subscribe(orders().concurrency(3).handle(it -> {
            runs.add(it.payload());
            release.await();
        }));
        Stream.of("first", "second")
                .forEach(payload -> bus.publish(Message.of("orders", payload).key("k")));
        await().until(() -> runs.size() == 1);

        WAYPOST.restart();
        await().until(() -> bus.monitor().subscriptions().get(0).running() == 2);
        assertThat(runs).containsExactly("first");
        release.countDown();

        await().untilAsserted(() -> assertThat(runs).containsExactly("first", "second"));
    }

    @Test
    void anOutageOfTheDatabaseUsesUpNoAttempt() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var events = BusFixture.events(bus);
        var attempts = new LinkedBlockingQueue<Integer>();
        bus.subscribe(orders().retry(Retry.NEVER).handle(it -> attempts.add(it.attempt())));
        database.execute("alter table waypost_inbox rename to away");

        fixture.bus().publish("orders", "m");
        await().until(() -> events.contains(Event.Kind.POSTPONED));
        database.execute("alter table away rename to waypost_inbox");

        assertThat(next(attempts)).isEqualTo(1);
    }

    @Test
    void aHandlersResultGoesToTheReplyTopic() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var replies = new LinkedBlockingQueue<Delivery<String>>();
        bus.subscribe("orders.billed", "shop", String.class, replies::add);
        bus.subscribe(orders().respond(it -> {
            if (it.attempt() == 1) {
                throw new IOException("not yet");
            }
            return "billed " + it.payload();
        }));

        bus.publish(Message.of("orders", "without a reply topic").key("k"));
        String id = bus.publish(Message.of("orders", "7").key("k").replyTo("orders.billed"));

        assertThat(next(replies))
                .extracting(Delivery::payload, Delivery::correlationId)
                .containsExactly("billed 7", id);
    }

    @Test
    void aManualAckOrFailureCanComeLaterAndOnlyAnAckLeavesAMarker() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var events = BusFixture.events(bus);
        var held = new LinkedBlockingQueue<Delivery<String>>();
        bus.subscribe(orders().ackMode(AckMode.MANUAL).handle(held::add));

        Stream.of("a", "a", "b")
                .forEach(id -> bus.publish(Message.of("orders", id).id(id).key("k")));
        var first = next(held);
        await().until(() -> bus.monitor().subscriptions().get(0).running() == 0);
        assertThat(database.count("waypost_inbox")).isZero();
        first.fail(new IOException("again"));
        var second = next(held);
        second.ack();

        assertThat(second).extracting(Delivery::id, Delivery::attempt).containsExactly("a", 2);
        assertThat(next(held).id()).isEqualTo("b");
        assertThat(events).contains(Event.Kind.DUPLICATE);
    }

    @Test
    void aManualAckOrFailureInsideTheHandlerFollowsItsTransaction() {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        bus.subscribe(orders().ackMode(AckMode.MANUAL).handle(it -> {
            effect(it.connection(), "attempt " + it.attempt());
            if (it.attempt() == 1) {
                it.fail(new IOException("refused"));
                return;
            }
            it.ack();
            if (it.attempt() == 2) {
                throw new IOException("after the ack");
            }
        }));

        bus.publish("orders", "m");

        await().untilAsserted(() ->
                assertThat(database.column("select what from effects")).containsExactly("attempt 3"));
        assertThat(database.count("waypost_inbox")).isEqualTo(1);
    }

    @Test
    void aFailureAfterTheCommitIsNotTheHandlers() {
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.H2))
                        .interceptor(new Interceptor() {
                            @Override
                            public void handle(Delivery<?> delivery, Next rest) throws Exception {
                                rest.proceed();
                                throw new IOException("too late");
                            }
                        }))
                .start();
        var events = BusFixture.events(bus);
        bus.subscribe(orders().retry(Retry.NEVER).handle(it -> {}));

        fixture.bus().publish("orders", "m");

        await().untilAsserted(() -> assertThat(events).containsExactly(Event.Kind.HANDLED));
    }
}
