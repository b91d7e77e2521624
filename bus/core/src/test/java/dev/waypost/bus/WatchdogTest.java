package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchdogTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private Process main(Map<String, String> environment, String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        var process = builder.start();
        fixture.closeLater(() -> process.destroyForcibly().waitFor());
        return process;
    }

    @Test
    void theRelayCommandEmptiesSeveralOutboxesThoughOneDatabaseIsUnusable() throws Exception {
        var received = collect(fixture.bus(), "orders", "billing");
        var withoutTables = fixture.database(DatabaseServer.POSTGRESQL);
        var postgres = fixture.database(DatabaseServer.POSTGRESQL);
        var mariadb = fixture.database(DatabaseServer.MARIADB);
        fixture.bus(fixture.builder(postgres))
                .publish(Message.of("orders", "from PostgreSQL").key("a"));
        fixture.bus(fixture.builder(mariadb)).publish("orders", "from MariaDB");

        var relay = main(
                Map.of("WAYPOST_DATABASES", " " + withoutTables.url() + "\r\n" + postgres.url() + "  " + mariadb.url()),
                "relay",
                "--broker",
                WAYPOST.amqpUri().toString());

        assertThat(List.of(next(received), next(received)))
                .containsExactlyInAnyOrder("from PostgreSQL", "from MariaDB");
        await().until(() -> postgres.count("waypost_outbox") + mariadb.count("waypost_outbox") == 0);
        relay.toHandle().destroy();
        assertThat(new String(relay.getInputStream().readAllBytes(), UTF_8))
                .contains("Waypost relay is watching", "relation \"waypost_")
                .doesNotContain("user=test");
    }

    @Test
    void theCommandPrintsTheSchemaAndNamesAMistake() throws Exception {
        var schema = main(Map.of(), "schema", "--dialect", "MariaDB");
        var mistake = main(Map.of(), "schema", "--dialect", "oracle");

        assertThat(schema.getInputStream()).hasContent(new Schema(Dialect.of("mysql"), "waypost_").script(0));
        assertThat(mistake.inputReader(UTF_8).lines())
                .singleElement()
                .asString()
                .startsWith("There is no dialect for 'oracle'");
        assertThat(mistake.waitFor()).isEqualTo(2);
    }

    @Test
    void theTopicsCommandHoldsMovesAndLists() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        fixture.bus(fixture.builder(database).tablePrefix("shop_"));
        var environment = Map.of("WAYPOST_DATABASES", database.url());

        var move = main(environment, "topics", "--table-prefix", "shop_", "--move", "orders", "--to", "east-1,east-2");
        assertThat(move.inputReader(UTF_8).lines()).containsExactly("orders\teast-1,east-2");
        var hold =
                main(Map.of(), "topics", "--database", database.url(), "--table-prefix", "shop_", "--hold", "orders");
        assertThat(hold.inputReader(UTF_8).lines()).containsExactly("orders\teast-1,east-2\theld");
    }

    @ParameterizedTest
    @CsvSource({
        "--brokr, brokr is not a recognized option",
        "--broker, broker requires an argument",
        "amqp://guest:hunter2@localhost, neither an option nor its value",
        "--broker amqp://guest:hunter2@localhost, neither an option nor its value"
    })
    void aWrongArgumentIsOneLineWithoutThePassword(String argument, String error) throws Exception {
        var relay = main(Map.of(), "relay", argument);

        assertThat(relay.inputReader(UTF_8).lines())
                .singleElement()
                .asString()
                .contains(error)
                .doesNotContain("hunter2");
        assertThat(relay.waitFor()).isEqualTo(2);
    }

    @Test
    void helpListsACommandsOptionsEvenIfARequiredOneIsMissing() throws Exception {
        var help = main(Map.of(), "schema", "--help");

        assertThat(new String(help.getInputStream().readAllBytes(), UTF_8))
                .contains("--dialect", "--from", "--table-prefix");
        assertThat(help.waitFor()).isZero();
    }
}
