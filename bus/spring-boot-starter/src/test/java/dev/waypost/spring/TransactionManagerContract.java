package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Event;
import dev.waypost.bus.Message;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds under JDBC's transaction manager and under JPA's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionManagerContract {
    ConfigurableApplicationContext context;
    Bus bus;
    JdbcTemplate jdbc;

    abstract SpringApplicationBuilder application();

    interface Notebook {
        void write(String text);
    }

    record BeforeCommit(String text) {}

    record Afterwards(String text) {}

    static class Handlers {
        private final List<String> received = new CopyOnWriteArrayList<>();
        private final Bus bus;
        private final Notebook notebook;

        Handlers(Bus bus, Notebook notebook) {
            this.bus = bus;
            this.notebook = notebook;
        }

        public List<String> received() {
            return received;
        }

        @Subscribe(topic = "news", group = "reader")
        public void read(String text) {
            received.add(text);
        }

        @Transactional
        @Subscribe(topic = "work", group = "worker", firstWait = "1ms")
        public void work(String mishap, Delivery<String> delivery) throws IOException {
            notebook.write("attempt " + delivery.attempt());
            bus.publish(news("attempt " + delivery.attempt()));
            switch (delivery.attempt() == 1 ? mishap : "none") {
                case "unchecked" -> throw new IllegalStateException();
                case "checked" -> throw new IOException();
                case "error" -> throw new StackOverflowError();
                case "interrupt" -> Thread.currentThread().interrupt();
                case "rollback-only" ->
                    TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
                default -> {}
            }
        }

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        public void on(BeforeCommit event) {
            bus.publish(news(event.text()));
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_COMPLETION)
        public void on(Afterwards event) {
            bus.publish(news(event.text()));
        }
    }

    @BeforeAll
    void start() {
        context = application().sources(Handlers.class).run();
        bus = context.getBean(Bus.class);
        jdbc = context.getBean(JdbcTemplate.class);
        jdbc.execute("create table note (text varchar(100) primary key)");
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    @BeforeEach
    void reset() {
        jdbc.update("delete from note");
        context.getBean(Handlers.class).received().clear();
    }

    @Test
    void sendsWhatCommitsAndNothingThatRollsBack() {
        transaction(status -> {
            writeAndPublish("rolled back");
            status.setRollbackOnly();
        });
        transaction(status -> writeAndPublish("committed"));

        assertThat(allNews()).containsExactly("committed");
        assertThat(notes()).containsExactly("committed");
    }

    @Test
    void aFailedParticipantTakesTheWholeTransactionsMessagesWithIt() {
        assertThatThrownBy(() -> transaction(outer -> {
                    writeAndPublish("outer");
                    transaction(inner -> inner.setRollbackOnly());
                }))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(allNews()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNewTransactionInsideAnotherHasItsOwnFate(boolean innerCommits) {
        transaction(outer -> {
            bus.publish(news("before"));
            transaction(Propagation.REQUIRES_NEW, inner -> {
                bus.publish(news("inner"));
                if (!innerCommits) {
                    inner.setRollbackOnly();
                }
            });
            bus.publish(news("after"));
            if (innerCommits) {
                outer.setRollbackOnly();
            }
        });

        assertThat(allNews()).isEqualTo(innerCommits ? List.of("inner") : List.of("before", "after"));
    }

    @Test
    void aSuspendedTransactionDoesNotHoldAMessageBack() {
        transaction(outer -> {
            transaction(Propagation.NOT_SUPPORTED, none -> bus.publish(news("alone")));
            outer.setRollbackOnly();
        });

        assertThat(allNews()).containsExactly("alone");
    }

    @Test
    void aBeforeCommitListenerPublishesInTheTransaction() {
        transaction(status -> context.publishEvent(new BeforeCommit("late")));
        assertThatThrownBy(() -> transaction(status -> {
                    context.publishEvent(new BeforeCommit("vetoed"));
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                            throw new IllegalStateException("veto");
                        }
                    });
                }))
                .hasMessage("veto");

        assertThat(allNews()).containsExactly("late");
    }

    @Test
    void aRollbackMarkThatComesTooLateDoesNotPartAMessageFromItsWrites() {
        transaction(status -> {
            writeAndPublish("marked late");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    status.setRollbackOnly();
                }
            });
        });

        assertThat(allNews()).isEqualTo(notes());
    }

    @Test
    void aCallbackAfterTheEndPublishesOnItsOwn() {
        transaction(status -> {
            bus.publish(news("inside"));
            context.publishEvent(new Afterwards("after the commit"));
        });
        transaction(status -> {
            context.publishEvent(new Afterwards("after the rollback"));
            status.setRollbackOnly();
        });

        assertThat(allNews()).containsExactly("inside", "after the commit", "after the rollback");
    }

    @Test
    void theCallerHearsOfAMessageThatAListenerCouldNotWrite() {
        jdbc.execute("alter table waypost_outbox add constraint too_long check (octet_length(payload) < 5000)");

        assertThatThrownBy(() -> transaction(status -> {
                    writeAndPublish("committed");
                    context.publishEvent(new Afterwards("x".repeat(5000)));
                }))
                .hasMessageContaining("has committed, but a message published after it is lost");

        assertThat(notes()).containsExactly("committed");
        assertThat(allNews()).containsExactly("committed");
    }

    @Test
    void aReadOnlyTransactionRefusesToPublish() {
        var template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
        template.setReadOnly(true);

        assertThatThrownBy(() -> template.executeWithoutResult(status -> bus.publish(news("never"))))
                .hasMessageContaining("read-only");
    }

    @Test
    void anOutboxThatCannotBeWrittenRollsTheTransactionBack() {
        jdbc.execute("alter table waypost_outbox add constraint refusal check (topic <> 'refused')");

        assertThatThrownBy(() -> transaction(status -> {
                    writeAndPublish("with it");
                    bus.publish("refused", "");
                }))
                .hasMessageContaining("Cannot write to the outbox");
        assertThat(notes()).isEmpty();
        assertThat(allNews()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"unchecked", "checked", "error", "interrupt", "rollback-only"})
    void aHandlersMarkerWritesAndPublishesRollBackTogether(String mishap) {
        bus.publish("work", mishap);

        soon().until(() -> !notes().isEmpty());
        assertThat(notes()).containsExactly("attempt 2");
        assertThat(allNews()).containsExactly("attempt 2");
    }

    @Test
    void aDuplicateHasNoSecondEffect() {
        var duplicates = new AtomicInteger();
        bus.monitor().listen(event -> duplicates.addAndGet(event.kind() == Event.Kind.DUPLICATE ? 1 : 0));

        bus.publish(Message.of("work", "none").id("twice"));
        bus.publish(Message.of("work", "none").id("twice"));

        soon().until(() -> duplicates.get() == 1);
        assertThat(notes()).containsExactly("attempt 1");
        assertThat(allNews()).containsExactly("attempt 1");
    }

    static Message news(String text) {
        return Message.of("news", text).key("one line");
    }

    void writeAndPublish(String text) {
        context.getBean(Notebook.class).write(text);
        bus.publish(news(text));
    }

    List<String> notes() {
        return jdbc.queryForList("select text from note", String.class);
    }

    /** All news has one key, so whatever was sent arrives before a message that is sent now. */
    List<String> allNews() {
        var received = context.getBean(Handlers.class).received();
        bus.publish(news("end"));
        soon().until(() -> received.contains("end"));
        return received.subList(0, received.indexOf("end"));
    }

    void transaction(Consumer<TransactionStatus> work) {
        transaction(Propagation.REQUIRED, work);
    }

    void transaction(Propagation propagation, Consumer<TransactionStatus> work) {
        var template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
        template.setPropagationBehavior(propagation.value());
        template.executeWithoutResult(work);
    }
}
