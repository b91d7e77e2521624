package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.Bus;
import dev.waypost.bus.DeadLetter;
import dev.waypost.bus.Delivery;
import dev.waypost.spring.TestApplications.Part;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HandlerAnnotationsTest {
    private ConfigurableApplicationContext context;
    private Bus bus;
    private Seen seen;

    interface Strict {}

    record Order(
            @Positive int amount,
            @NotBlank(groups = Strict.class) String note) {}

    static class Seen {
        final Map<String, Object> handled = new ConcurrentHashMap<>();
        final Map<String, DeadLetter> dead = new ConcurrentHashMap<>();

        @EventListener
        void died(DeadLetter letter) {
            dead.put(letter.topic(), letter);
        }
    }

    static class Handlers {
        private final JdbcTemplate jdbc;
        private final Seen seen;

        Handlers(JdbcTemplate jdbc, Seen seen) {
            this.jdbc = jdbc;
            this.seen = seen;
        }

        @Transactional(isolation = Isolation.SERIALIZABLE)
        @Subscribe(topic = "isolated")
        public void isolated() {
            seen.handled.put("isolation", jdbc.queryForObject("show transaction_isolation", String.class));
        }

        @Transactional(timeoutString = "${timeout:1}")
        @Subscribe(topic = "slow", attempts = "1")
        public void slow() {
            jdbc.execute("select pg_sleep(600)");
        }

        @Subscribe(topic = "thread")
        public void thread() {
            seen.handled.put("thread", Thread.currentThread().toString());
        }

        @Subscribe(topic = "valid")
        public void valid(@Valid Order order) {
            seen.handled.put("valid", order);
        }

        @Subscribe(topic = "list")
        public void list(List<@Valid Order> orders) {}

        @Subscribe(topic = "group")
        public void group(@Validated(Strict.class) Order order) {}

        @Subscribe(topic = "constraint")
        public void constraint(Delivery<?> delivery, @NotBlank String text) {}
    }

    @BeforeAll
    void start(@TempDir Path data) {
        context = TestApplications.onPostgres(data, Part.DATABASE, Part.JPA)
                .sources(Handlers.class, Seen.class)
                .properties("spring.threads.virtual.enabled=true")
                .run();
        bus = context.getBean(Bus.class);
        seen = context.getBean(Seen.class);
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    @Test
    void theIsolationIsTheHandlers() {
        bus.publish("isolated", "");

        soon().untilAsserted(() -> assertThat(seen.handled).containsEntry("isolation", "serializable"));
    }

    @Test
    void theTimeoutEndsAStatement() {
        bus.publish("slow", "");

        soon().until(() -> seen.dead.containsKey("slow"));
    }

    @Test
    void handlersRunOnVirtualThreadsWhereJavaHasThem() {
        bus.publish("thread", "");

        assertThat((String) soon().until(() -> seen.handled.get("thread"), Objects::nonNull))
                .startsWith(Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread")
                .contains("waypost-shop-");
    }

    @Test
    void aValidPayloadIsHandled() {
        bus.publish("valid", new Order(1, ""));

        soon().untilAsserted(() -> assertThat(seen.handled).containsEntry("valid", new Order(1, "")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            valid      | {"amount": 0}   | order.amount
            list       | [{"amount": 0}] | orders[0].amount
            group      | {"amount": 1}   | note
            constraint | " "             | text
            """)
    void anInvalidPayloadDiesAtOnce(String topic, String json, String property) {
        bus.publish(topic, json.getBytes(java.nio.charset.StandardCharsets.UTF_8));

        var letter = soon().until(() -> seen.dead.get(topic), Objects::nonNull);
        assertThat(letter.attempts()).isOne();
        assertThat(letter.cause()).hasMessageContainingAll("The payload is not valid", property);
    }
}
