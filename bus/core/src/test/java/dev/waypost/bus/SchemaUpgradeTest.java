package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The scripts in {@code schema-1} hold what version 1 of the bus wrote, with its times moved into the far past or
 * future. They never change: every later version must go on from them.
 */
class SchemaUpgradeTest {
    @RegisterExtension
    final WaypostExtension waypost = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(waypost::amqpUri);

    @ParameterizedTest
    @EnumSource
    void aBusGoesOnFromEveryKindOfRow(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        run(script(server), database);
        run("rows", database);
        var bus = fixture.bus(fixture.builder(database).prefix("v1"));
        var received = new CopyOnWriteArrayList<Delivery<String>>();
        bus.subscribe("orders", "billing", String.class, received::add);
        bus.guard(
                "stock",
                String.class,
                (connection, item) -> BusFixture.effect(connection, "confirm " + item),
                (connection, item) -> BusFixture.effect(connection, "cancel " + item));
        assertThat(bus.monitor().handled(10)).extracting("id").containsExactly("handled");
        assertThat(bus.monitor().sent(10)).extracting("id").containsOnly("handled", "failed");
        assertThat(bus.keyedTopics().list())
                .containsExactly(new KeyedTopics.Topic("orders", List.of("default"), false));

        bus.publish(Message.of("orders", "a repeat").id("handled").key("k"));
        bus.publish(Message.of("orders", "third").key("k"));
        bus.start();
        assertThat(bus.monitor().retry(bus.monitor().failed(10).get(0).ref())).isTrue();

        await().untilAsserted(() -> {
            assertThat(received)
                    .map(Delivery::payload)
                    .containsExactlyInAnyOrder("first ü", "second", "third", "delayed", "failed");
            assertThat(database.column("select what from effects"))
                    .containsExactlyInAnyOrder("confirm bought", "cancel abandoned");
            assertThat(database.count("waypost_outbox") + database.count("waypost_branches"))
                    .isZero();
        });
        assertThat(received).map(Delivery::payload).containsSubsequence("first ü", "second", "third");
        assertThat(received)
                .extracting(Delivery::id, Delivery::key, Delivery::tags, Delivery::headers)
                .contains(tuple("first", "k", List.of("eu"), Map.of("tenant", "acme")));
    }

    @ParameterizedTest
    @EnumSource
    void aMigrationToolUpgradesTheTablesAndVersionOneCanStillWriteThem(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        run(script(server), database);
        var settings = fixture.builder(database).prefix("v1").createSchema(false);
        assertThatThrownBy(settings::build).hasMessageContaining("Apply Schema.script(1)");

        Stream.of(new Schema(Dialect.of(server.name()), "waypost_").script(1).split(";\n", 0))
                .forEach(database::execute);
        run("rows", database);

        assertThat(fixture.bus(settings).monitor().backlog())
                .extracting("waiting", "failed")
                .containsExactly(6L, 1L);
    }

    @Test
    void flywayUpgradesTheTablesThatItCreatedForVersionOne(@TempDir Path migrations) throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var flyway = Flyway.configure()
                .dataSource(database.dataSource())
                .locations("filesystem:" + migrations)
                .baselineOnMigrate(true);
        Files.copy(Path.of("src/test/resources/schema-1/postgresql.sql"), migrations.resolve("V2__waypost.sql"));
        flyway.load().migrate();
        run("rows", database);

        Files.writeString(
                migrations.resolve("V3__waypost.sql"), new Schema(Dialect.of("postgresql"), "waypost_").script(1));
        assertThat(flyway.load().migrate().migrationsExecuted).isOne();

        assertThat(fixture.bus(fixture.builder(database).prefix("v1").createSchema(false))
                        .monitor()
                        .backlog())
                .extracting("waiting", "failed")
                .containsExactly(6L, 1L);
    }

    private static void run(String script, TestDatabase database) throws IOException {
        try (var in = SchemaUpgradeTest.class.getResourceAsStream("/schema-1/" + script + ".sql")) {
            Stream.of(new String(in.readAllBytes(), UTF_8).split(";\n", 0)).forEach(database::execute);
        }
    }

    private static String script(DatabaseServer server) {
        return server == DatabaseServer.MYSQL ? "mariadb" : server.name().toLowerCase(Locale.ROOT);
    }
}
