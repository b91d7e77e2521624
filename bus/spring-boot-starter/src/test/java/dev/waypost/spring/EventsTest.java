package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.Bus;
import dev.waypost.bus.DeadLetter;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.EventType;
import dev.waypost.bus.Message;
import dev.waypost.bus.RequestFailed;
import dev.waypost.spring.TestApplications.Part;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Evolving events, batches and requests, with Boot's own mapper and transactions. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EventsTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private ConfigurableApplicationContext context;
    private Bus bus;
    private Handlers handlers;

    enum Status {
        PAID,
        UNKNOWN
    }

    @EventType(topic = "orders.placed")
    record Placed(String id, int added, Status status) {}

    @EventType(topic = "lines")
    record Line(@Positive int amount) {}

    static class Handlers {
        final Map<String, Object> seen = new ConcurrentHashMap<>();
        private final JdbcTemplate jdbc;

        Handlers(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("create table lines (amount int, batch int)");
        }

        @Subscribe
        void placed(Placed event, Delivery<?> delivery) {
            seen.put(delivery.id(), List.of(event, delivery.header("cloudEvents_source")));
        }

        @Subscribe(batchSize = "4", batchWait = "1m")
        void lines(List<@Valid Line> lines, List<Delivery<Line>> deliveries) {
            lines.forEach(it -> jdbc.update("insert into lines values (?, ?)", it.amount(), deliveries.size()));
        }

        @Subscribe(topic = "quotes", attempts = "1")
        Line quote(int amount) {
            return new Line(100 / amount);
        }

        @Subscribe(topic = "quotes", group = "audit")
        void audit() {}

        @EventListener
        void died(DeadLetter letter) {
            seen.put(letter.id(), letter.cause().getMessage());
        }
    }

    @BeforeAll
    void start(@TempDir Path data) {
        context = TestApplications.onPostgres(data, Part.DATABASE)
                .sources(Handlers.class)
                .properties(
                        "waypost.bus.cloud-events.source=/shop",
                        "waypost.bus.cloud-events.mode=structured",
                        "waypost.bus.cloud-events.topics=orders.*,quotes")
                .run();
        bus = context.getBean(Bus.class);
        handlers = context.getBean(Handlers.class);
    }

    @AfterAll
    void stop() {
        context.close();
    }

    @Test
    void anEventOfAnotherShapeIsReadAndAWrongValueIsNot() {
        bus.publish(Message.of("orders.placed", Map.of("id", "o1", "status", "REFUNDED", "gone", 1))
                .id("other"));
        bus.publish(Message.of("orders.placed", Map.of("added", 1.5)).id("wrong"));

        soon().until(() -> handlers.seen.keySet().containsAll(List.of("other", "wrong")));
        assertThat(handlers.seen.get("other")).isEqualTo(List.of(new Placed("o1", 0, Status.UNKNOWN), "/shop"));
        assertThat(handlers.seen.get("wrong")).asString().contains("1.5 does not fit");
    }

    @Test
    void anInvalidMessageLeavesItsBatch() {
        var jdbc = context.getBean(JdbcTemplate.class);

        List.of(1, 2, -3, 4).forEach(it -> bus.publish(Message.of(new Line(it)).id("line" + it)));

        soon().until(() -> handlers.seen.containsKey("line-3"));
        soon().untilAsserted(() -> assertThat(jdbc.queryForList("select amount from lines order by 1", Integer.class))
                .containsExactly(1, 2, 4));
        assertThat(jdbc.queryForObject("select max(batch) from lines", Integer.class))
                .isEqualTo(2);
    }

    @Test
    void aMethodsResultOrDeathAnswersARequestAfterItsCommit() throws Exception {
        var transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));

        var reply = transaction.execute(status -> {
            var future = bus.request("quotes", 4, Line.class, TIMEOUT);
            assertThatThrownBy(future::join).hasMessageContaining("Wait after the commit");
            return future;
        });
        var undone = transaction.execute(status -> {
            status.setRollbackOnly();
            return bus.request("quotes", 4, Line.class, TIMEOUT);
        });

        assertThat(reply.get()).isEqualTo(new Line(25));
        assertThatThrownBy(undone::get).hasMessageContaining("did not commit");
        assertThatThrownBy(bus.request("quotes", 0, Line.class, TIMEOUT)::get).hasCauseInstanceOf(RequestFailed.class);
    }
}
