package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BatchTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private static final Duration UNTIL_FULL = Duration.ofMinutes(1);

    private final List<List<String>> calls = new CopyOnWriteArrayList<>();

    private static Subscription.Builder<String> orders() {
        return Subscription.to("orders", String.class).group("billing");
    }

    private void write(List<Delivery<String>> batch) throws SQLException {
        calls.add(batch.stream().map(Delivery::payload).toList());
        for (var delivery : batch) {
            BusFixture.effect(delivery.connection(), delivery.payload());
            if (delivery.payload().equals("bad")) {
                throw new IllegalStateException("bad");
            }
        }
    }

    @Test
    void aFullBatchIsOneCallWhateverTheConcurrency() {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var bus = fixture.bus(database);
        bus.subscribe(orders().concurrency(4).handleBatch(20, UNTIL_FULL, this::write));

        IntStream.range(0, 40).forEach(i -> bus.publish("orders", "m" + i));

        await().until(() -> database.count("effects") == 40);
        assertThat(calls).extracting(List::size).containsExactly(20, 20);
    }

    @Test
    void badUnreadableAndDuplicateMessagesTakeNoOtherWithThem() {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var bus = fixture.bus(database);
        var events = BusFixture.events(bus);
        var dead = new CopyOnWriteArrayList<String>();
        bus.subscribe(
                orders().retry(Retry.NEVER).onDead(it -> dead.add(it.id())).handleBatch(8, UNTIL_FULL, this::write));
        var publisher = fixture.bus();

        List.of("a", "b", "bad", "a", "c", "d", "e")
                .forEach(it -> publisher.publish(Message.of("orders", it).id(it)));
        publisher.publish(Message.of("orders", new byte[] {'{'}).id("unreadable"));
        await().until(() -> events.size() == 8 && dead.size() == 2);
        List.of("a", "b", "c", "d", "e", "f", "g", "h")
                .forEach(it -> publisher.publish(Message.of("orders", it).id(it)));
        await().until(() -> events.size() == 16);

        assertThat(dead).containsExactlyInAnyOrder("bad", "unreadable");
        assertThat(database.column("select what from effects order by 1"))
                .containsExactly("a", "b", "c", "d", "e", "f", "g", "h");
    }

    @Test
    void keysKeepTheirOrderThroughFailuresInTwoInstances() {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        database.execute("alter table effects add column position serial");
        var publisher = fixture.bus();
        for (int instance = 0; instance < 2; instance++) {
            fixture.bus(database)
                    .subscribe(orders().concurrency(2)
                            .retry(Retry.fixed(5, Duration.ZERO))
                            .handleBatch(4, Duration.ofMillis(5), batch -> {
                                write(batch);
                                if (batch.stream().anyMatch(it -> it.payload().endsWith("2") && it.attempt() == 1)) {
                                    throw new IllegalStateException("once");
                                }
                            }));
        }
        var keys = List.of("a", "b", "c", "d", "e", "f");

        IntStream.range(0, 5)
                .forEach(i -> keys.forEach(
                        key -> publisher.publish(Message.of("orders", key + i).key(key))));

        await().until(() -> database.count("effects") >= 30);
        for (String key : keys) {
            assertThat(database.column(
                            "select substr(what, 2) from effects where what like '" + key + "%' order by position"))
                    .containsExactly("0", "1", "2", "3", "4");
        }
    }

    @Test
    void aBatchHasOneTenantAndLeavesOutWhatAnInterceptorSkips() {
        var tenant = new ThreadLocal<String>();
        var bus = fixture.bus(fixture.builder()
                        .interceptor(new HeaderPropagation("tenant", tenant::get, tenant::set))
                        .interceptor(new Interceptor() {
                            @Override
                            public void handle(Delivery<?> delivery, Next next) throws Exception {
                                if (!delivery.payload().equals("a-skipped")) {
                                    next.proceed();
                                }
                            }
                        }))
                .start();
        bus.subscribe(orders().handleBatch(
                        5,
                        UNTIL_FULL,
                        batch -> calls.add(batch.stream()
                                .map(it -> tenant.get() + ":" + it.payload())
                                .toList())));

        List.of("a1", "b1", "a-skipped", "a2", "b2")
                .forEach(it -> bus.publish(Message.of("orders", it).header("tenant", it.substring(0, 1))));

        await().until(() -> calls.size() == 2);
        assertThat(calls).containsExactly(List.of("a:a1", "a:a2"), List.of("b:b1", "b:b2"));
    }

    @Test
    void afterATimeoutEachMessageRunsAlone() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var bus = fixture.bus(database);
        bus.subscribe(orders().timeout(Duration.ofSeconds(1)).handleBatch(2, UNTIL_FULL, batch -> {
            write(batch);
            if (batch.size() > 1) {
                new CountDownLatch(1).await();
            }
        }));

        List.of("a", "b").forEach(it -> bus.publish("orders", it));

        await().until(() -> database.count("effects") >= 2);
        assertThat(database.column("select what from effects order by 1")).containsExactly("a", "b");
    }

    @Test
    void optionsThatABatchCannotHonourAreRefused() {
        assertThatThrownBy(() -> orders().ackMode(AckMode.MANUAL).handleBatch(2, UNTIL_FULL, this::write))
                .hasMessageContaining("ack mode");
        assertThatThrownBy(() -> orders().prefetch(1).handleBatch(2, UNTIL_FULL, this::write))
                .hasMessageContaining("cannot fill");
        assertThatThrownBy(() -> orders().handleBatch(1001, UNTIL_FULL, this::write))
                .hasMessageContaining("1 to 1000");
    }
}
