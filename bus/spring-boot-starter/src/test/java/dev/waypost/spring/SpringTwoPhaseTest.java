package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.Checker.Question;
import dev.waypost.bus.Checker.Verdict;
import dev.waypost.bus.Message;
import dev.waypost.spring.TestApplications.Part;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class SpringTwoPhaseTest {
    private static ConfigurableApplicationContext context;
    private static TwoPhasePublisher publisher;
    private static TransactionTemplate transaction;
    private static Shop shop;

    static class Shop {
        final List<String> received = new CopyOnWriteArrayList<>();

        @Subscribe(topic = "orders")
        void receive(String order) {
            received.add(order);
        }

        @CheckPrepared(value = "quick", timeout = "${shop.timeout}")
        Verdict check(Question question) {
            return question.reference().startsWith("in doubt") ? Verdict.COMMIT : Verdict.UNKNOWN;
        }

        @CheckPrepared(value = "slow", timeout = "1d")
        Verdict neverAsked(Question question) {
            return Verdict.UNKNOWN;
        }
    }

    static class Mistaken {
        @CheckPrepared("shop")
        boolean check(String id) {
            return true;
        }
    }

    /** Its commits take effect, and their answers are lost. */
    @SuppressWarnings("serial")
    static class AnswerLost extends DataSourceTransactionManager {
        AnswerLost() {
            super(context.getBean(DataSource.class));
        }

        @Override
        protected void doCommit(DefaultTransactionStatus status) {
            super.doCommit(status);
            throw new IllegalStateException("connection reset");
        }
    }

    @BeforeAll
    static void start(@TempDir Path brokerData) {
        context = TestApplications.with(Part.DATABASE)
                .sources(Shop.class)
                .properties("waypost.bus.database.enabled=false", "shop.timeout=300ms")
                .properties("waypost.bus.embedded.data-directory=" + brokerData)
                .run();
        publisher = context.getBean(TwoPhasePublisher.class);
        transaction = context.getBean(TransactionTemplate.class);
        shop = context.getBean(Shop.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @BeforeEach
    void reset() {
        shop.received.clear();
    }

    @Test
    void aPreparedMessageFollowsItsTransactionAndItsSavepoint() {
        transaction.executeWithoutResult(status -> {
            prepare("slow", "rolled back");
            status.setRollbackOnly();
        });
        transaction.executeWithoutResult(status -> {
            prepare("slow", "before");
            Object savepoint = status.createSavepoint();
            prepare("slow", "undone");
            status.rollbackToSavepoint(savepoint);
            prepare("slow", "after");
        });

        soon().untilAsserted(() -> assertThat(shop.received).containsExactly("before", "after"));
    }

    @Test
    void aCommitInDoubtIsLeftToTheChecker() {
        var manager = context.getAutowireCapableBeanFactory().initializeBean(new AnswerLost(), "answerLost");

        assertThatThrownBy(() -> new TransactionTemplate((AnswerLost) manager).executeWithoutResult(status -> {
                    prepare("quick", "in doubt");
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                            prepare("quick", "in doubt, and late");
                        }
                    });
                }))
                .hasMessage("connection reset");

        soon().untilAsserted(() -> assertThat(shop.received).containsOnly("in doubt", "in doubt, and late"));
    }

    @Test
    void aMistakeIsRefusedByName() {
        assertThatThrownBy(() -> prepare("slow", "m")).hasMessageStartingWith("No transaction is active");
        assertThatThrownBy(() -> TestApplications.with(Part.DATABASE)
                        .sources(Mistaken.class)
                        .run())
                .hasStackTraceContaining("@CheckPrepared on Mistaken.check")
                .hasStackTraceContaining("must take a Checker.Question");
    }

    private static void prepare(String checker, String order) {
        publisher.prepare(checker, order, Message.of("orders", order));
    }
}
