package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TablesTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @ParameterizedTest
    @EnumSource
    void thePrintedScriptMakesTablesThatTheBusAccepts(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var settings = fixture.builder(database).tablePrefix("shop_").createSchema(false);
        assertThatThrownBy(settings::build)
                .isInstanceOf(BusException.class)
                .hasMessageContaining("shop_schema is missing");

        for (String statement :
                new Schema(Dialect.of(server.name()), "shop_").script(0).split(";\n", 0)) {
            database.execute(statement);
        }

        var bus = fixture.bus(settings).start();
        var received = collect(bus, "orders", "billing");
        bus.publish(Message.of("orders", "m").key("k"));
        assertThat(next(received)).isEqualTo("m");
    }

    @ParameterizedTest
    @EnumSource
    void instancesThatStartTogetherAgreeOnTheSchema(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var pool = Executors.newFixedThreadPool(6);
        fixture.closeLater(pool::shutdown);
        Callable<Bus> build = fixture.builder(database)::build;

        for (var built : pool.invokeAll(Collections.nCopies(6, build))) {
            built.get().close();
        }

        assertThat(database.column("select version from waypost_schema")).containsExactlyInAnyOrder("1", "2");
    }

    @ParameterizedTest
    @EnumSource
    void onlyWhatHasExpiredIsCleaned(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var first = fixture.bus(database);
        var received = collect(first, "orders", "billing");
        first.publish(Message.of("orders", "old").key("idle"));
        first.publish(Message.of("nowhere", "waits").key("busy"));
        next(received);
        first.close();
        database.execute("update waypost_keys set used_at = 0");
        database.execute("update waypost_history set recorded_at = 0 where kind = 'sent'");
        String hundreds =
                IntStream.range(0, 2100).mapToObj(i -> "('m" + i + "', 1)").collect(Collectors.joining(","));
        database.execute("insert into waypost_inbox (marker, expires_at) values " + hundreds);

        fixture.bus(database);

        await().until(() -> database.count("waypost_inbox") == 1 && database.count("waypost_keys") == 1);
        assertThat(database.column("select kind from waypost_history")).containsExactly("handled");
        assertThat(database.column("select key_hash from waypost_keys"))
                .isEqualTo(database.column("select key_hash from waypost_outbox"));
    }

    @ParameterizedTest
    @EnumSource
    void theMonitorListsAndRetriesWaitingAndFailedMessages(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(database);
        var monitor = bus.monitor();
        var broken = new AtomicBoolean(true);
        bus.publish(Message.of("orders", "ü").id("7").header("tenant", "acme"));
        await().until(() -> database.count("waypost_outbox where attempts > 0") == 1);
        var subscriber =
                fixture.bus(fixture.builder(database).historyPayloads(true).pollInterval(Duration.ofHours(1)));
        subscriber.subscribe(Subscription.to("orders", String.class)
                .group("billing")
                .retry(Retry.NEVER)
                .handle(it -> {
                    if (broken.get()) {
                        throw new IOException("nul\0");
                    }
                }));
        subscriber.start();

        var failed =
                await().until(() -> monitor.failed(10), list -> !list.isEmpty()).get(0);
        assertThat(failed)
                .extracting("id", "topic", "group", "payload", "headers")
                .containsExactly("7", "orders", "billing", "\"ü\"", Map.of("tenant", "acme"));
        assertThat(failed.time())
                .isCloseTo(Instant.now(), org.assertj.core.api.Assertions.within(Duration.ofMinutes(1)));
        assertThat(monitor.backlog().failed()).isEqualTo(1);
        broken.set(false);
        assertThat(monitor.retry(failed.ref())).isTrue();
        await().untilAsserted(
                        () -> assertThat(monitor.handled(10)).extracting("id").containsExactly("7"));
        assertThat(monitor.failed(10)).isEmpty();

        fixture.bus(fixture.builder(database)).inTransaction(connection -> {
            bus.publish(connection, Message.of("orders", "paused").id("8"));
            TestDatabase.execute(connection, "update waypost_outbox set due_at = due_at + 3600000");
        });
        var waiting = monitor.waiting(10).stream()
                .filter(entry -> entry.id().equals("8"))
                .findAny()
                .orElseThrow();
        assertThat(monitor.retry(waiting.ref())).isTrue();
        await().until(() -> monitor.handled(10).size() == 2);
        assertThat(Stream.of("", "waiting-1", "failed-9999999999999999999", "waiting-1 or 1=1"))
                .noneMatch(monitor::retry);
    }

    @Test
    void aFailedMessageThatIsHandledAfterAllIsNoLongerListed() {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        bus.subscribe("orders", "billing", Integer.class, it -> {});
        bus.publish(Message.of("orders", "no number").id("7"));
        await().until(() -> bus.monitor().failed(10).size() == 1);

        bus.publish(Message.of("orders", 7).id("7"));

        await().until(() -> bus.monitor().failed(10).isEmpty());
    }
}
