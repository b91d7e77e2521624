package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds one order at each of a service's steps, kills that service's process, and starts it again. */
class TccKillTest {
    private static final List<String> PARTICIPANTS = List.of("stock", "payment");
    private static final List<String> INITIATOR_STEPS = List.of(
            "recorded-stock",
            "tried-stock",
            "recorded-payment",
            "tried-payment",
            "committing",
            "committed",
            "rolled-back");
    private static final List<String> PARTICIPANT_STEPS =
            List.of("called", "trying", "tried", "confirming", "confirmed", "cancelling", "cancelled");

    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private final Map<String, TestDatabase> databases = new HashMap<>();
    private final Map<String, Integer> ports = new HashMap<>();

    @ParameterizedTest(name = "{0} on {1}")
    @CsvSource({
        "order, POSTGRESQL, committed",
        "order, MARIADB, committed",
        "stock, POSTGRESQL, confirming confirmed",
        "payment, MARIADB, confirming confirmed"
    })
    void stockAndMoneyAddUpAndNothingStaysReserved(String victim, DatabaseServer server, String survivors)
            throws Exception {
        for (String service : List.of("order", "stock", "payment")) {
            databases.put(service, database(server));
            if (!service.equals(victim)) {
                start(service);
            }
        }
        var process = startInOwnProcess(victim);
        var steps = victim.equals("order") ? INITIATOR_STEPS : PARTICIPANT_STEPS;
        var customers = Executors.newCachedThreadPool();
        for (String step : steps) {
            var unused = customers.submit(() -> order(step));
            await().untilAsserted(() -> assertThat(databases.get(victim).column("select step from held"))
                    .containsOnlyOnce(step));
        }

        process.destroyForcibly().waitFor();

        customers.shutdown();
        assertThat(customers.awaitTermination(60, TimeUnit.SECONDS)).isTrue();
        start(victim);
        assertThat(order("afterwards")).isTrue();
        var orders = databases.get("order");
        orders.execute("update waypost_branches set due_at = 0");

        var sold = new ArrayList<>(List.of(survivors.split(" ")));
        sold.add("afterwards");
        await().until(() -> orders.count("waypost_branches") + orders.count("waypost_outbox") == 0);
        assertThat(orders.column("select name from orders")).containsExactlyInAnyOrderElementsOf(sold);
        for (String participant : PARTICIPANTS) {
            await().until(() -> isDrained(participant));
            var accounts = databases
                    .get(participant)
                    .column("select concat(name, ' ', account, ' ', sum(amount)) from ledger"
                            + " group by name, account having sum(amount) <> 0");
            assertThat(accounts)
                    .as(participant)
                    .containsExactlyInAnyOrderElementsOf(sold.stream()
                            .flatMap(order -> List.of(order + " free -1", order + " spent 1").stream())
                            .toList());
        }
    }

    /** Whether the participant has handled every confirm and cancel that the initiator has sent it. */
    private boolean isDrained(String participant) {
        var sent = databases.get("order").count("waypost_history where topic like '%." + participant + ".%'");
        return databases.get(participant).count("waypost_inbox") == sent;
    }

    private TestDatabase database(DatabaseServer server) {
        var database = fixture.closeLater(server.newDatabase());
        database.execute("create table orders (name varchar(50))");
        database.execute("create table ledger (name varchar(50), account varchar(50), amount int)");
        database.execute("create table held (step varchar(50))");
        return database;
    }

    private boolean order(String name) throws IOException {
        return TccService.call(ports.get("order"), name, "" + ports.get("stock"), "" + ports.get("payment"));
    }

    private void start(String service) throws IOException {
        var started = new TccService(service, databases.get(service).url(), WAYPOST.amqpUri(), fixture.prefix, false);
        ports.put(service, fixture.closeLater(started).port());
    }

    private Process startInOwnProcess(String service) throws IOException {
        var process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        TccService.class.getName(),
                        service,
                        databases.get(service).url(),
                        WAYPOST.amqpUri().toString(),
                        fixture.prefix)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        fixture.closeLater(process::destroyForcibly);
        ports.put(service, Integer.valueOf(process.inputReader(UTF_8).readLine()));
        return process;
    }
}
