package dev.waypost.bus.test.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.bus.test.TestBus;
import dev.waypost.spring.Subscribe;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.transaction.TestTransaction;

/** The properties are those of production, which a test must not reach for. */
@DataJpaTest(
        showSql = false,
        properties = {
            "spring.application.name=shop",
            "logging.level.root=error",
            "spring.main.banner-mode=off",
            "waypost.bus.broker=amqp://127.0.0.1:1",
            "waypost.bus.username=shop",
            "waypost.bus.password=secret",
            "waypost.bus.zone=east"
        })
@AutoConfigureTestBus
@Import(DataJpaSliceTest.Archive.class)
class DataJpaSliceTest {
    @SpringBootConfiguration
    @AutoConfigurationPackage
    static class Application {}

    @Entity(name = "Note")
    static class Note {
        @Id
        String text;
    }

    static class Archive {
        @Autowired
        EntityManager entities;

        @Subscribe(topic = "notes")
        void keep(String text) {
            var note = new Note();
            note.text = text;
            entities.persist(note);
        }
    }

    @Autowired
    TestBus testBus;

    @Autowired
    Bus bus;

    @Autowired
    EntityManager entities;

    @RepeatedTest(2)
    void aTestSeesItsOwnUncommittedMessagesAndNoOthers() {
        bus.publish("notes", "draft");
        assertThat(testBus.published("notes", String.class)).containsExactly("draft");

        TestTransaction.end();

        assertThat(testBus.published()).isEmpty();
        bus.publish("elsewhere", "left for the next test");
    }

    @Test
    void handlersRunOnceTheTestCommits() {
        bus.publish(Message.of("notes", "later").key("k").delay(Duration.ofDays(1)));
        TestTransaction.flagForCommit();
        TestTransaction.end();
        testBus.awaitIdle();
        assertThat(entities.find(Note.class, "later")).isNull();

        testBus.advance(Duration.ofDays(1));

        assertThat(entities.find(Note.class, "later")).isNotNull();
    }
}
