package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.Waypost;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.junit.WaypostExtension;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every row reaches the broker that it was written for, wherever the tables are and whoever else uses them. */
class SharedTablesTest {
    @RegisterExtension
    final WaypostExtension waypost = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(waypost::amqpUri);

    private static final URI GONE = URI.create("amqp://127.0.0.1:1");

    /** The bus is never started, so the row is left for a relay. */
    private void leaveRow(BusBuilder builder, String text) {
        try (var bus = builder.build()) {
            bus.publish("orders", text);
        }
    }

    @Test
    void aRelayLeavesTheRowsOfAnApplicationWithAnotherBroker() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var received = collect(fixture.bus(), "orders", "billing");
        leaveRow(fixture.builder(database).name("crm").broker(GONE), "for another broker");
        leaveRow(fixture.builder(database).broker(GONE), "unnamed, for another broker");
        leaveRow(fixture.builder(database).name("hr"), "for the same broker");
        leaveRow(fixture.builder(database).name("shop").broker(GONE), "from before the broker moved");

        var shop = fixture.bus(fixture.builder(database).name("shop")).start();
        fixture.bus(database);
        fixture.closeLater(Watchdog.start(List.of(waypost.amqpUri()), List.of(Watchdog.Watched.of(database.url()))));

        assertThat(List.of(next(received), next(received)))
                .containsExactlyInAnyOrder("for the same broker", "from before the broker moved");
        await().untilAsserted(() -> assertThat(shop.monitor().waiting(10))
                .extracting(Monitor.Entry::payload)
                .containsExactly("\"for another broker\"", "\"unnamed, for another broker\""));
        assertThat(received).isEmpty();
    }

    @Test
    void anotherApplicationsUnsentMessageIsRetriedToItsOwnBroker() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var crm = fixture.bus(fixture.builder(database).name("crm").unroutedTimeout(Duration.ofSeconds(1)))
                .start();
        crm.publish("orders", "unsent");
        await().until(() -> crm.monitor().failed(10).size() == 1);
        var received = collect(crm, "orders", "billing");
        // Never started, so that only a row that is still the first application's can arrive.
        var shop = fixture.bus(fixture.builder(database).name("shop").broker(GONE));

        assertThat(shop.monitor()
                        .retryAll(List.of(shop.monitor().failed(10).get(0).ref())))
                .isEqualTo(1);

        assertThat(next(received)).isEqualTo("unsent");
    }

    @Test
    void anotherApplicationsDeadLetterIsLeftToIt(@TempDir Path folder) throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var crm = fixture.bus(fixture.builder(database).name("crm")).start();
        crm.subscribe("orders", "billing", Integer.class, it -> {});
        crm.publish("orders", "no number");
        await().until(() -> crm.monitor().failed(10).size() == 1);
        var refs = List.of(crm.monitor().failed(10).get(0).ref());

        try (var other = Waypost.builder()
                        .dataDirectory(folder)
                        .amqpPort(0)
                        .minFreeDisk(0)
                        .start();
                var shop = fixture.builder(database)
                        .name("shop")
                        .broker(other.amqpUri())
                        .build()
                        .start()) {
            assertThatThrownBy(() -> shop.monitor().retryAll(refs)).hasStackTraceContaining("another application");
            assertThatThrownBy(() -> shop.monitor().discardAll(refs)).hasStackTraceContaining("another application");
        }

        assertThat(crm.monitor().discardAll(refs)).isEqualTo(1);
    }

    @Test
    void aWatchdogServesTheOnlyApplicationWhateverItCallsTheBroker() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var received = collect(fixture.bus(), "orders", "billing");
        leaveRow(fixture.builder(database).broker(GONE), "left");

        fixture.closeLater(Watchdog.start(List.of(waypost.amqpUri()), List.of(Watchdog.Watched.of(database.url()))));

        assertThat(next(received)).isEqualTo("left");
    }

    @ParameterizedTest
    @EnumSource
    void theTablesCanHaveASchemaOfTheirOwn(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        String schema = "bus_" + fixture.prefix;
        var bus = fixture.bus(fixture.builder(database).schema(schema)).start();
        var received = collect(bus, "orders", "billing");

        bus.publish(Message.of("orders", "a").key("k"));

        assertThat(next(received)).isEqualTo("a");
        await().until(() ->
                database.count(schema + ".waypost_inbox") == 1 && database.count(schema + ".waypost_outbox") == 0);
        assertThatThrownBy(() -> database.count("waypost_outbox")).hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void aConnectionThatIsSwitchedToAnotherSchemaStillWritesWhereTheRelayReads() throws Exception {
        var tenant = fixture.database(DatabaseServer.POSTGRESQL);
        fixture.builder(tenant).build().close();
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var received = collect(bus, "orders", "billing");

        try (var connection = tenant.dataSource().getConnection()) {
            connection.setAutoCommit(false);
            bus.publish(connection, Message.of("orders", "a").key("k"));
            connection.commit();
        }

        assertThat(next(received)).isEqualTo("a");
    }

    @Test
    void aDatabaseThatNoRelayReadsTakesNoMessage() throws Exception {
        var main = fixture.database(DatabaseServer.POSTGRESQL);
        main.execute("create database other_" + fixture.prefix);
        var other = fixture.closeLater(new TestDatabase(main.url()
                .replace("/postgres?", "/other_" + fixture.prefix + "?")
                .replaceFirst("&currentSchema.*", "")));
        fixture.builder(other).build().close();
        var bus = fixture.bus(main);

        try (var connection = other.dataSource().getConnection()) {
            connection.setAutoCommit(false);
            assertThatThrownBy(() -> bus.publish(connection, Message.of("orders", "a")))
                    .hasMessageContaining("not among the bus's databases");
        }
    }
}
