package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.bus.Search;
import dev.waypost.spring.TestApplications.Part;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FailedMessagesTest {
    private ConfigurableApplicationContext context;
    private Bus bus;
    private List<String> handled;

    record Order(String orderId) {}

    static class Handlers {
        final List<String> handled = new CopyOnWriteArrayList<>();

        @Subscribe(topic = "joined", businessKey = "#topic + orderId")
        void joined(Order order) {}

        @Subscribe(topic = "nested", businessKey = "(#topic + orderId).toLowerCase()")
        void nested(Order order) {}

        @Subscribe(topic = "listed", businessKey = "{#topic, orderId}")
        void listed(Order order) {}

        @Subscribe(
                topic = "optional",
                businessKey = "#topic + (orderId == null ? 'none' : '/' + orderId) + (orderId ?: '-')")
        void optional(Order order) {
            handled.add("optional");
        }

        @Subscribe(topic = "access")
        void access(String change) {
            if (change.equals("fails")) {
                throw new IllegalStateException("The directory is down");
            }
            handled.add(change);
        }

        @Subscribe(topic = "views", deadHoldsKey = false, timeout = "1s")
        void views(String view) throws InterruptedException {
            if (view.equals("hangs")) {
                new CountDownLatch(1).await();
            }
            handled.add(view);
        }
    }

    @BeforeAll
    void start(@TempDir Path folder) {
        context = TestApplications.onPostgres(folder, Part.DATABASE)
                .sources(Handlers.class)
                .properties("waypost.bus.retry.attempts=1")
                .run();
        bus = context.getBean(Bus.class);
        handled = context.getBean(Handlers.class).handled;
    }

    @AfterAll
    void stop() {
        context.close();
    }

    @ParameterizedTest
    @CsvSource({"joined,", "joined,' '", "nested,", "listed,"})
    void aBusinessKeyThatLacksAPartFailsInsteadOfMatchingOthers(String topic, String orderId) {
        String id = bus.publish(topic, new Order(orderId));

        soon().untilAsserted(() -> assertThat(
                        bus.monitor().search(Search.failed().id(id), 1))
                .singleElement()
                .matches(entry -> entry.error().contains("is missing")));
    }

    @Test
    void aBusinessKeyMayProvideForAMissingPart() {
        bus.publish("optional", new Order(null));

        soon().until(() -> handled.contains("optional"));
    }

    @Test
    void healthShowsAKeyThatADeadMessageHolds() {
        String id = bus.publish(Message.of("access", "fails").key("ann"));
        bus.publish(Message.of("access", "revoke").key("ann"));

        soon().until(() -> TestApplications.health(context).contains("1 key(s) wait for a dead message"));
        assertThat(handled).doesNotContain("revoke");
        bus.monitor()
                .discard(bus.monitor().search(Search.failed().id(id), 1).get(0).ref());

        soon().until(() -> handled.contains("revoke"));
        assertThat(TestApplications.health(context)).contains("heldKeys=0");
    }

    @Test
    void aHandlerCanHaveATimeoutAndLetItsKeyGoOn() {
        bus.publish(Message.of("views", "hangs").key("bob"));
        bus.publish(Message.of("views", "next").key("bob"));

        soon().until(() -> handled.contains("next"));
        soon().untilAsserted(() -> assertThat(
                        bus.monitor().search(Search.failed().topic("views"), 1))
                .singleElement()
                .matches(entry -> entry.error().contains("did not finish within PT1S")));
    }

    @Test
    void aTopicThatAHandlerHasCannotBeUnbound() {
        var application = TestApplications.with(Part.DATABASE)
                .sources(Handlers.class)
                .properties("waypost.bus.unbind[0].topic=access");

        assertThatThrownBy(application::run).hasStackTraceContaining("'shop: access' cannot be removed");
    }

    @Test
    void healthShowsABindingThatNobodyHandles() {
        var jdbc = context.getBean(JdbcTemplate.class);
        jdbc.update("insert into waypost_bindings values (md5('reports'), 'shop', 'shop', 'reports', '', 0, 0)");

        assertThat(TestApplications.health(context)).contains("UP", "No running instance handles shop: reports");
    }
}
