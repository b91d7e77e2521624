package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.effect;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.bus.internal.store.sql.JdbcTransactions;
import dev.waypost.bus.internal.store.tcc.BranchId;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TccTest {
    /** Longer than any test, so a cancel that comes was not the time-out's. */
    private static final Duration NEVER = Duration.ofHours(1);

    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private TestDatabase orders;
    private TestDatabase stock;
    private JdbcTransactions transactions;
    private Bus shop;
    private Bus warehouse;
    private Guard<String> guard;

    private void start(DatabaseServer server) {
        start(server, "TRANSACTION_READ_COMMITTED");
    }

    private void start(DatabaseServer server, String isolation) {
        stock = withIsolation(server, isolation);
        warehouse = fixture.bus(fixture.builder(stock));
        guard = warehouse.guard(
                "stock",
                String.class,
                (connection, item) -> effect(connection, "confirm " + item),
                (connection, item) -> effect(connection, "cancel " + item));
        warehouse.start();
        orders = withIsolation(server, isolation);
        transactions = new JdbcTransactions(orders.dataSource());
        shop = fixture.bus(fixture.builder(orders).transactions(transactions)).start();
    }

    private TestDatabase withIsolation(DatabaseServer server, String isolation) {
        var database = fixture.closeLater(server.newDatabase());
        ((HikariDataSource) database.dataSource()).setTransactionIsolation(isolation);
        database.execute("create table effects (what varchar(100))");
        return database;
    }

    private String reserve(String branch, String item) throws Exception {
        return guard.reserve(branch, connection -> {
            effect(connection, "try " + item);
            return item;
        });
    }

    private String order(String item) throws Exception {
        return shop.initiator().branch("stock", NEVER, branch -> reserve(branch, item));
    }

    private void awaitEffects(String... effects) {
        await().untilAsserted(() ->
                assertThat(stock.column("select what from effects")).containsExactlyInAnyOrder(effects));
    }

    /** Returns once every branch has been ended, and whatever that released has been sent. */
    private void timeOutAll() {
        orders.execute("update waypost_branches set due_at = 0");
        await().until(() -> orders.count("waypost_branches") + orders.count("waypost_outbox") == 0);
    }

    private static String newBranch() {
        return BranchId.create("stock", NEVER).toString();
    }

    /** Returns once the participant has handled it. */
    private void send(String ending, String branch) {
        long handled = stock.count("waypost_inbox");
        shop.publish("tcc.stock." + ending, branch.getBytes(UTF_8));
        await().until(() -> stock.count("waypost_inbox") > handled);
    }

    private <T> List<T> atOnce(List<Callable<T>> tasks) throws Exception {
        var threads = Executors.newFixedThreadPool(tasks.size());
        fixture.closeLater(threads::shutdownNow);
        var results = new ArrayList<T>();
        for (var result : threads.invokeAll(tasks)) {
            results.add(result.get());
        }
        return results;
    }

    @ParameterizedTest
    @EnumSource
    void aCommitConfirmsEvenIfItsSnapshotIsOlderThanTheBranch(DatabaseServer server) throws Exception {
        start(server, "TRANSACTION_REPEATABLE_READ");

        shop.inTransaction(connection -> {
            TestDatabase.execute(connection, "select count(*) from waypost_branches");
            assertThat(order("kettle")).isEqualTo("kettle");
            order("teapot");
            assertThat(orders.count("waypost_branches")).isEqualTo(2);
        });
        awaitEffects("try kettle", "try teapot", "confirm kettle", "confirm teapot");

        timeOutAll();
        assertThat(orders.count("waypost_inbox")).isZero();
        assertThat(orders.column("select topic from waypost_history")).allMatch(topic -> topic.endsWith(".confirm"));
    }

    @ParameterizedTest
    @EnumSource
    void aTimeOutThatComesFirstCancelsAndFailsTheCommit(DatabaseServer server) {
        start(server, "TRANSACTION_REPEATABLE_READ");

        assertThatThrownBy(() -> shop.inTransaction(connection -> {
                    TestDatabase.execute(connection, "select count(*) from waypost_inbox");
                    effect(connection, "ordered");
                    order("kettle");
                    timeOutAll();
                    awaitEffects("try kettle", "cancel kettle");
                    order("teapot");
                }))
                // The second is MariaDB's, with innodb_snapshot_isolation.
                .hasMessageFindingMatch("has timed out|Record has changed");

        awaitEffects("try kettle", "cancel kettle", "try teapot", "cancel teapot");
        assertThat(orders.count("effects")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aCommitThatIsUnderWayBeatsTheTimeOutWhichDoesNotWaitForIt(DatabaseServer server) throws Exception {
        start(server);

        shop.inTransaction(connection -> {
            order("kettle");
            transactions.current().participant(this, () -> () -> {
                orders.execute("update waypost_branches set due_at = 0");
                await().until(() -> orders.count("waypost_branches where due_at > 0") == 1);
            });
        });

        timeOutAll();
        awaitEffects("try kettle", "confirm kettle");
        assertThat(orders.count("waypost_inbox")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aRollbackASavepointAndAFailedCallEachCancelAtOnce(DatabaseServer server) throws Exception {
        start(server);

        assertThatThrownBy(() -> shop.inTransaction(connection -> {
                    order("rolled back");
                    throw new IOException("no");
                }))
                .hasMessage("no");
        shop.inTransaction(connection -> {
            order("kept");
            TestDatabase.execute(connection, "savepoint unseen_by_the_bus");
            order("undone");
            TestDatabase.execute(connection, "rollback to savepoint unseen_by_the_bus");
            assertThatThrownBy(() -> shop.initiator().branch("stock", NEVER, branch -> {
                        throw new IOException("The answer was lost: " + reserve(branch, "unanswered"));
                    }))
                    .isInstanceOf(IOException.class);
        });

        awaitEffects(
                "try rolled back", "cancel rolled back",
                "try kept", "confirm kept",
                "try undone", "cancel undone",
                "try unanswered", "cancel unanswered");
    }

    @ParameterizedTest
    @EnumSource
    void repeatsAreHarmlessEvenAtTheSameMoment(DatabaseServer server) throws Exception {
        start(server);
        String kettle = newBranch();
        String teapot = newBranch();

        assertThat(atOnce(Collections.nCopies(6, () -> reserve(kettle, "kettle"))))
                .containsOnly("kettle");
        reserve(teapot, "teapot");
        for (int i = 0; i < 2; i++) {
            send("confirm", kettle);
            send("cancel", teapot);
        }

        assertThat(reserve(kettle, "another")).isEqualTo("kettle");
        assertThatThrownBy(() -> reserve(teapot, "teapot")).isInstanceOf(BranchCancelled.class);
        awaitEffects("try kettle", "confirm kettle", "try teapot", "cancel teapot");
    }

    @ParameterizedTest
    @EnumSource
    void aCancelWithNoTryIsDoneAndTheTryIsThenRefusedWhateverItsSnapshot(DatabaseServer server) {
        start(server, "TRANSACTION_REPEATABLE_READ");
        String branch = newBranch();

        assertThatThrownBy(() -> warehouse.inTransaction(connection -> {
                    TestDatabase.execute(connection, "select count(*) from waypost_guards");
                    send("cancel", branch);
                    if (server == DatabaseServer.H2) {
                        // It keeps looking for a row that its snapshot hides, until this time is up.
                        TestDatabase.execute(connection, "set lock_timeout 100");
                    }
                    reserve(branch, "kettle");
                }))
                .isInstanceOfAny(BranchCancelled.class, BusException.class);
        assertThatThrownBy(() -> reserve(branch, "kettle"))
                .isInstanceOf(BranchCancelled.class)
                .hasMessageContaining("has been cancelled");

        assertThat(stock.count("effects")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aCancelWaitsForTheTryThatIsRunning(DatabaseServer server) throws Exception {
        start(server);
        String branch = newBranch();

        guard.reserve(branch, connection -> {
            shop.publish("tcc.stock.cancel", branch.getBytes(UTF_8));
            await().until(() -> warehouse.monitor().subscriptions().get(0).running() == 1);
            return "kettle";
        });

        awaitEffects("cancel kettle");
    }

    @ParameterizedTest
    @EnumSource
    void onlyEndedBranchesAreDeletedAndTheirTriesAreTooOldByThen(DatabaseServer server) throws Exception {
        start(server);
        long lastMonth = System.currentTimeMillis() - Duration.ofDays(30).toMillis();
        String old = new BranchId("stock", lastMonth, UUID.randomUUID().toString()).toString();
        send("cancel", old);
        reserve(newBranch(), "kettle");
        stock.execute(
                "update waypost_guards set expires_at = expires_at - ?",
                Duration.ofDays(8).toMillis());
        send("cancel", newBranch());

        fixture.bus(stock);

        await().untilAsserted(() -> assertThat(stock.column("select state from waypost_guards"))
                .containsExactlyInAnyOrder("RESERVED", "CANCELLED"));
        assertThatThrownBy(() -> reserve(old, "teapot"))
                .isInstanceOf(BranchCancelled.class)
                .hasMessageContaining("more than an hour ago");
    }

    @Test
    void transactionsThatHoldTheWholePoolCanStillRecordTheirBranches() throws Exception {
        start(DatabaseServer.POSTGRESQL);
        shop.initiator();
        int callers = ((HikariDataSource) orders.dataSource()).getMaximumPoolSize() - 1;
        var together = new CyclicBarrier(callers);

        atOnce(Collections.nCopies(callers, () -> {
            shop.inTransaction(connection -> {
                together.await(60, TimeUnit.SECONDS);
                order("cup");
                together.await(60, TimeUnit.SECONDS);
            });
            return true;
        }));

        await().until(() -> stock.count("effects where what = 'confirm cup'") == callers);
    }

    @Test
    void aLostReservedConnectionIsReplaced() throws Exception {
        start(DatabaseServer.POSTGRESQL);
        shop.inTransaction(connection -> order("kettle"));

        orders.execute("select pg_terminate_backend(pid, 10000) from pg_stat_activity"
                + " where query like 'insert into waypost_branches%'");
        shop.inTransaction(connection -> order("teapot"));

        awaitEffects("try kettle", "confirm kettle", "try teapot", "confirm teapot");
    }

    @Test
    void aCommitAfterItsTimeOutFailsEvenIfNobodyHasCancelledYet() {
        start(DatabaseServer.H2);
        var unstarted = fixture.bus(fixture.builder(fixture.database(DatabaseServer.H2)));

        assertThatThrownBy(() -> unstarted.inTransaction(connection -> {
                    String id = unstarted.initiator().branch("stock", Duration.ofSeconds(1), branch -> branch);
                    await().until(() -> System.currentTimeMillis()
                            > BranchId.parse(id, "stock").deadlineMillis() + 200);
                }))
                .isInstanceOf(BranchCancelled.class);
    }

    @Test
    void halfATryCannotCommit() {
        start(DatabaseServer.H2);

        assertThatThrownBy(() -> warehouse.inTransaction(outer -> assertThatThrownBy(
                                () -> guard.reserve(newBranch(), connection -> {
                                    effect(connection, "half");
                                    throw new IOException("sold out");
                                }))
                        .isInstanceOf(IOException.class)))
                .hasMessageContaining("cannot commit: sold out");

        assertThat(stock.count("effects") + stock.count("waypost_guards")).isZero();
    }

    @Test
    void aConfirmWithNoTryFailsInsteadOfPassingForDone() throws Exception {
        start(DatabaseServer.H2);
        var events = BusFixture.events(warehouse);

        shop.inTransaction(connection -> shop.initiator().branch("stock", branch -> "the call was never made"));

        await().until(() -> events.contains(Event.Kind.FAILED));
        assertThat(stock.count("effects") + stock.count("waypost_guards")).isZero();
    }

    @Test
    void mistakesAreRefusedByName() {
        start(DatabaseServer.H2);
        var initiator = shop.initiator();
        Guard.Ending<Runnable> nothing = (Connection connection, Runnable reserved) -> {};

        assertThatThrownBy(() -> order("kettle")).hasMessageContaining("needs a transaction");
        assertThatThrownBy(() -> initiator.branch("stock.*", id -> id)).hasMessageContaining("'stock.*' must be");
        assertThatThrownBy(() -> initiator.branch("stock", Duration.ofDays(2), id -> id))
                .hasMessageContaining("1 s to 1 day");
        assertThatThrownBy(() -> fixture.bus().initiator()).hasMessageContaining("no database");
        assertThatThrownBy(() -> reserve(BranchId.create("payment", NEVER).toString(), "kettle"))
                .hasMessageContaining("not for the participant stock");
        Stream.of("", "stock.1.' or 1=1", newBranch() + "\n")
                .forEach(id -> assertThatThrownBy(() -> reserve(id, "kettle")).hasMessageContaining("not a branch id"));
        assertThatThrownBy(() -> guard.reserve(newBranch(), connection -> null)).hasMessageContaining("not null");
        var unreadable = warehouse.guard("odd", Runnable.class, nothing, nothing);
        assertThatThrownBy(
                        () -> unreadable.reserve(BranchId.create("odd", NEVER).toString(), connection -> new Idle(1)))
                .hasMessageContaining("cannot be read");
        assertThat(stock.count("waypost_guards")).isZero();
    }

    record Idle(int number) implements Runnable {
        @Override
        public void run() {}
    }
}
