package dev.waypost.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.spring.TestApplications.Part;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcTest extends TransactionManagerContract {
    record JdbcNotebook(JdbcTemplate jdbc) implements Notebook {
        @Override
        public void write(String text) {
            jdbc.update("insert into note values (?)", text);
        }
    }

    @Override
    SpringApplicationBuilder application() {
        return TestApplications.with(Part.DATABASE).sources(JdbcNotebook.class);
    }

    @Test
    void aNestedTransactionThatRollsBackTakesOnlyItsOwnMessages() {
        transaction(outer -> {
            transaction(Propagation.NESTED, nested -> {
                writeAndPublish("undone before any other");
                nested.setRollbackOnly();
            });
            writeAndPublish("outer");
            transaction(Propagation.NESTED, nested -> {
                writeAndPublish("nested");
                transaction(Propagation.NESTED, deeper -> {
                    writeAndPublish("undone");
                    deeper.setRollbackOnly();
                });
            });
        });

        assertThat(allNews()).containsExactly("outer", "nested");
        assertThat(notes()).containsExactlyInAnyOrder("outer", "nested");
    }

    @Test
    void aNestedTransactionThatCommitsStillFallsWithTheOuterOne() {
        transaction(outer -> {
            transaction(Propagation.NESTED, nested -> writeAndPublish("nested"));
            outer.setRollbackOnly();
        });

        assertThat(allNews()).isEmpty();
    }

    @Test
    void rollingBackToASavepointDropsWhatCameAfterIt() {
        transaction(status -> {
            writeAndPublish("before");
            Object savepoint = status.createSavepoint();
            writeAndPublish("undone");
            status.rollbackToSavepoint(savepoint);
            writeAndPublish("after");
        });

        assertThat(allNews()).containsExactly("before", "after");
    }

    @Test
    void anotherDatabasesCommitDoesNotSendAMessage() {
        transaction(ours -> {
            anotherDatabase().executeWithoutResult(theirs -> bus.publish(news("undone")));
            ours.setRollbackOnly();
        });

        assertThat(allNews()).isEmpty();
    }

    @Test
    void aTransactionOnlyOnAnotherDatabaseRefusesToPublish() {
        assertThatThrownBy(() -> anotherDatabase().executeWithoutResult(theirs -> bus.publish(news("never"))))
                .hasMessageContaining("is not on the bus's database");
    }

    private static TransactionTemplate anotherDatabase() {
        return new TransactionTemplate(new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
    }
}
