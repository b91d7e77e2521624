package dev.waypost.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.spring.TestApplications.Part;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityListeners;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Table;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;

class JpaTest extends TransactionManagerContract {
    @TempDir
    static Path brokerData;

    @Entity
    @Table(name = "note")
    @EntityListeners(Announcer.class)
    static class Note {
        @Id
        String text;
    }

    /** Hibernate creates it while the entity manager factory starts, and calls it while it flushes. */
    static class Announcer {
        private final Bus bus;

        Announcer(Bus bus) {
            this.bus = bus;
        }

        @PostPersist
        void announce(Note note) {
            if (note.text.startsWith("announced")) {
                bus.publish(news(note.text));
            }
        }
    }

    static class JpaNotebook implements Notebook {
        @PersistenceContext
        EntityManager entities;

        @Override
        public void write(String text) {
            var note = new Note();
            note.text = text;
            entities.persist(note);
        }
    }

    record Attempted(int attempt) {}

    record Careless(JdbcTemplate jdbc, ApplicationEventPublisher events) {
        @Subscribe(topic = "careless", group = "careless", firstWait = "1ms")
        void handle(Delivery<String> delivery) {
            jdbc.update("insert into note values (?)", "attempt " + delivery.attempt());
            events.publishEvent(new Attempted(delivery.attempt()));
        }

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        void swallowAnError(Attempted event) {
            if (event.attempt() == 1) {
                assertThatThrownBy(() -> jdbc.execute("select 1 / 0")).hasMessageContaining("division by zero");
            }
        }
    }

    @Override
    SpringApplicationBuilder application() {
        try (var database = DatabaseServer.POSTGRESQL.newDatabase()) {
            return TestApplications.with(Part.DATABASE, Part.JPA)
                    .sources(JpaNotebook.class, Careless.class)
                    .properties(
                            "spring.datasource.url=" + database.url(),
                            "waypost.bus.embedded.data-directory=" + brokerData);
        }
    }

    @Test
    void theTransactionsAreJpas() {
        assertThat(context.getBean(PlatformTransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
    }

    @Test
    void anEntityListenerPublishesFromTheFlushAtCommit() {
        var notebook = context.getBean(Notebook.class);
        transaction(status -> notebook.write("announced alone"));
        transaction(status -> {
            notebook.write("announced last");
            bus.publish(news("published"));
        });

        assertThat(allNews()).containsExactly("announced alone", "published", "announced last");
    }

    @Test
    void anErrorThatAListenerSwallowsBeforeTheCommitIsNoSuccess() {
        bus.publish("careless", "m");

        TestApplications.soon().untilAsserted(() -> assertThat(notes()).containsExactly("attempt 2"));
    }

    @Test
    void aFlushThatFailsAtCommitSendsNothing() {
        var notebook = context.getBean(Notebook.class);
        jdbc.update("insert into note values ('taken')");

        assertThatThrownBy(() -> transaction(status -> writeAndPublish("taken")))
                .isInstanceOf(DataIntegrityViolationException.class);
        assertThatThrownBy(() -> transaction(status -> {
                    notebook.write("announced in vain");
                    notebook.write("taken");
                }))
                .isInstanceOf(DataIntegrityViolationException.class);
        assertThat(allNews()).isEmpty();
    }

    @Test
    void entitiesAreFlushedBeforeTheOrderKeysAreLocked() {
        jdbc.execute("alter table note add column key_locks bigint");
        jdbc.execute("""
                create function count_key_locks() returns bigint language sql as $$
                  select count(*) from pg_locks where relation = 'waypost_keys'::regclass and pid = pg_backend_pid() $$""");
        jdbc.execute("alter table note alter column key_locks set default count_key_locks()");

        transaction(status -> writeAndPublish("flushed"));

        assertThat(jdbc.queryForObject("select key_locks from note", Long.class))
                .isZero();

        // After one such transaction, this holds when only an entity listener publishes.
        var notebook = context.getBean(Notebook.class);
        transaction(status -> notebook.write("announced first"));
        transaction(status -> Stream.of("announced second", "announced third").forEach(notebook::write));

        assertThat(jdbc.queryForObject("select max(key_locks) from note", Long.class))
                .isZero();
        assertThat(allNews()).containsExactly("flushed", "announced first", "announced second", "announced third");
    }
}
