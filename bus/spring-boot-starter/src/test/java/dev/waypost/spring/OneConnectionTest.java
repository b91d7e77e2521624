package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.spring.TestApplications.Part;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

/** With a pool of one connection, a publish that asked for a second would never get it. */
@Isolated("Each application that starts resets the JVM's logging")
class OneConnectionTest {
    record Happened(String what) {}

    static class Listeners {
        final List<String> received = new CopyOnWriteArrayList<>();
        private final Bus bus;

        Listeners(Bus bus) {
            this.bus = bus;
        }

        @TransactionalEventListener
        void committed(Happened event) {
            bus.publish(Message.of("news", event.what()).key("k"));
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
        void rolledBack(Happened event) {
            bus.publish(Message.of("news", "undone: " + event.what()).key("k"));
        }

        @Subscribe(topic = "news")
        void read(String text) {
            received.add(text);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DATABASE", "JPA"})
    void aListenerPublishesOnTheConnectionThatSpringStillHolds(Part manager, @TempDir Path data) {
        var log = new ListAppender<ILoggingEvent>();
        var parts = EnumSet.of(Part.DATABASE, manager).toArray(Part[]::new);
        try (var context = TestApplications.onPostgres(data, parts)
                .sources(Listeners.class)
                .initializers(TestApplications.warningsTo(log))
                .properties("spring.datasource.hikari.maximum-pool-size=1")
                .run()) {
            var jdbc = context.getBean(JdbcTemplate.class);
            jdbc.execute("create table note (text varchar(100))");
            var template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));

            template.executeWithoutResult(status -> context.publishEvent(new Happened("written")));
            template.executeWithoutResult(status -> {
                jdbc.update("insert into note values ('never')");
                context.publishEvent(new Happened("failed"));
                status.setRollbackOnly();
            });
            template.setReadOnly(true);
            template.executeWithoutResult(status -> context.publishEvent(new Happened("read")));
            template.setReadOnly(false);
            template.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);
            template.executeWithoutResult(status -> {
                jdbc.execute("select 1");
                context.getBean(Bus.class)
                        .publish(Message.of("news", "no transaction").key("k"));
            });

            soon().untilAsserted(() -> assertThat(context.getBean(Listeners.class).received)
                    .containsExactly("written", "undone: failed", "read", "no transaction"));
            assertThat(jdbc.queryForList("select * from note")).isEmpty();
            assertThat(log.list.toString()).contains("concurrency adds up to 1", "has 1 connections");
        }
    }
}
