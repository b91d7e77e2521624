package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.BranchCancelled;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Guard;
import dev.waypost.bus.Initiator;
import dev.waypost.spring.TestApplications.Part;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class SpringTccTest {
    private static ConfigurableApplicationContext context;
    private static JdbcTemplate jdbc;
    private static Shop shop;

    static class Shop {
        private final JdbcTemplate jdbc;
        private final Initiator initiator;
        private final Guard<String> stock;

        Shop(JdbcTemplate jdbc, Initiator initiator, Bus bus) {
            this.jdbc = jdbc;
            this.initiator = initiator;
            jdbc.execute("create table effects (what varchar)");
            stock = bus.guard(
                    "stock",
                    String.class,
                    (connection, item) -> note("confirm " + item),
                    (connection, item) -> note("cancel " + item));
        }

        private void note(String effect) {
            jdbc.update("insert into effects values (?)", effect);
        }

        /** The try runs on another thread, as if in another service. */
        public void order(String item) {
            initiator.branch(
                    "stock",
                    Duration.ofHours(1),
                    branch -> CompletableFuture.supplyAsync(() -> stock.reserve(branch, connection -> item))
                            .join());
        }

        @Transactional
        public void inTransaction(Runnable work) {
            work.run();
        }

        @Transactional(propagation = Propagation.NESTED)
        public void nested(Runnable work) {
            work.run();
        }

        @Transactional(readOnly = true)
        public void readOnly(Runnable work) {
            work.run();
        }

        @Transactional
        public void failHalfway() throws IOException {
            initiator.branch(
                    "stock",
                    branch -> stock.reserve(branch, connection -> {
                        note("half a try");
                        throw new IOException("checked, so Spring would commit");
                    }));
        }
    }

    @BeforeAll
    static void start() {
        context = TestApplications.with(Part.DATABASE).sources(Shop.class).run();
        jdbc = context.getBean(JdbcTemplate.class);
        shop = context.getBean(Shop.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @BeforeEach
    void reset() {
        jdbc.update("delete from effects");
    }

    private static void awaitEffects(String... effects) {
        soon().untilAsserted(() -> assertThat(effects()).containsExactlyInAnyOrder(effects));
    }

    private static List<String> effects() {
        return jdbc.queryForList("select what from effects", String.class);
    }

    private static Runnable orderAndFail(String item) {
        return () -> {
            shop.order(item);
            throw new IllegalStateException("failed");
        };
    }

    @Test
    void aBranchFollowsItsTransactionAndItsSavepoint() {
        shop.inTransaction(() -> {
            shop.order("kettle");
            assertThatThrownBy(() -> shop.nested(orderAndFail("cup"))).hasMessage("failed");
        });
        assertThatThrownBy(() -> shop.inTransaction(orderAndFail("teapot"))).hasMessage("failed");

        awaitEffects("confirm kettle", "cancel cup", "cancel teapot");
    }

    @Test
    void aBranchCanBeginJustBeforeTheCommit() {
        shop.inTransaction(
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        shop.order("kettle");
                    }
                }));

        awaitEffects("confirm kettle");
    }

    @Test
    void aTimeOutRollsTheTransactionBack() {
        assertThatThrownBy(() -> shop.inTransaction(() -> {
                    jdbc.update("insert into effects values ('ordered')");
                    shop.order("kettle");
                    CompletableFuture.runAsync(() -> jdbc.update("update waypost_branches set due_at = 0"))
                            .join();
                    awaitEffects("cancel kettle");
                }))
                .isInstanceOf(BranchCancelled.class);

        assertThat(effects()).containsExactly("cancel kettle");
    }

    @Test
    void aTryThatThrowsACheckedExceptionIsNotCommitted() {
        assertThatThrownBy(shop::failHalfway).hasMessageContaining("cannot commit");

        assertThat(effects()).isEmpty();
    }

    @Test
    void aReadOnlyTransactionIsRefusedBeforeAnyTry() {
        assertThatThrownBy(() -> shop.readOnly(() -> shop.order("kettle"))).hasMessageContaining("read-only");

        assertThat(jdbc.queryForList("select branch from waypost_guards where state = 'RESERVED'"))
                .isEmpty();
    }
}
