package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.health;
import static dev.waypost.spring.TestApplications.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.Waypost;
import dev.waypost.bus.Bus;
import dev.waypost.bus.BusException;
import dev.waypost.bus.fixture.ReservedPorts;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.spring.TestApplications.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.jdbc.core.JdbcTemplate;

@Isolated("Each application that starts resets the JVM's logging")
class StartAndStopTest {
    record Order(long orderId) {}

    static class Reader {
        final List<Order> received = new CopyOnWriteArrayList<>();

        @Subscribe(topic = "orders")
        void read(Order order) {
            received.add(order);
        }
    }

    static class SlowWorker implements DisposableBean {
        final CountDownLatch begun = new CountDownLatch(1);
        final CountDownLatch mayEnd = new CountDownLatch(1);
        private final JdbcTemplate jdbc;
        volatile boolean destroyed;

        SlowWorker(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Subscribe(topic = "work")
        void work() throws InterruptedException {
            begun.countDown();
            mayEnd.await();
            jdbc.update("insert into done values (?)", destroyed ? "after its bean" : "in time");
        }

        @Override
        public void destroy() {
            destroyed = true;
        }
    }

    @Test
    @SuppressWarnings("try")
    void startsAndPublishesWithoutItsBrokerAndCatchesUpLater(@TempDir Path data) throws IOException {
        int port = ReservedPorts.take();
        try (var context = TestApplications.with(Part.DATABASE)
                .sources(Reader.class)
                .properties("waypost.bus.broker=amqp://127.0.0.1:" + port)
                .properties("waypost.bus.username=shop", "waypost.bus.password=p@ss/w%rd")
                .run()) {
            context.getBean(Bus.class).publish("orders", new Order(1));
            assertThat(context.getBeansOfType(Waypost.class)).isEmpty();
            assertThat(health(context)).startsWith("DOWN").contains("waiting=1").doesNotContain("p@ss");

            try (var broker = Waypost.builder()
                    .dataDirectory(data)
                    .amqpPort(port)
                    .administrator("shop", "p@ss/w%rd")
                    .start()) {
                soon().until(() -> context.getBean(Reader.class).received.equals(List.of(new Order(1))));
                soon().untilAsserted(() -> assertThat(health(context)).startsWith("UP"));
            }
        }
    }

    @Test
    void theTablesAreCheckedOnlyAfterTheApplicationsMigrations(@TempDir Path folder) throws IOException {
        var script = Files.writeString(folder.resolve("bus.sql"), new Schema(Dialect.of("h2"), "waypost_").script(0));
        try (var context = TestApplications.with(Part.DATABASE)
                .sources(Reader.class)
                .properties(
                        "waypost.bus.database.create-schema=false",
                        "spring.sql.init.schema-locations=" + script.toUri())
                .run()) {
            context.getBean(Bus.class).publish("orders", new Order(1));

            soon().until(() -> context.getBean(Reader.class).received.size() == 1);
        }
    }

    @Test
    void shutdownLetsARunningHandlerCommit() throws Exception {
        try (var database = new TestDatabase("jdbc:h2:mem:shutdown;DB_CLOSE_DELAY=-1;USER=sa")) {
            database.execute("create table done (text varchar(20))");
            var context = TestApplications.with(Part.DATABASE)
                    .sources(SlowWorker.class)
                    .properties("spring.datasource.url=" + database.url())
                    .run();
            var worker = context.getBean(SlowWorker.class);
            var lifecycle = context.getBean("waypostLifecycle", SmartLifecycle.class);
            context.getBean(Bus.class).publish("work", "");
            worker.begun.await();

            var closing = CompletableFuture.runAsync(context::close);
            soon().until(() -> !lifecycle.isRunning());
            assertThat(closing).isNotDone();
            worker.mayEnd.countDown();
            closing.get();

            assertThat(database.column("select text from done")).containsExactly("in time");
            assertThat(database.count("waypost_inbox")).isOne();
        }
    }

    @Test
    void runsABrokerWhenNoneIsConfiguredAndSaysSo(@TempDir Path data) {
        var log = new ListAppender<ILoggingEvent>();
        try (var context = TestApplications.with()
                .sources(Reader.class)
                .initializers(TestApplications.warningsTo(log))
                .properties("waypost.bus.database.enabled=false")
                .properties("waypost.bus.broker=", "waypost.bus.embedded.data-directory=" + data)
                .run()) {
            assertThat(log.list.toString())
                    .contains(
                            "an embedded broker runs on "
                                    + context.getBean(Waypost.class).amqpUri(),
                            data.toString());

            var bus = context.getBean(Bus.class);
            bus.publish("orders", new Order(1));
            soon().until(() -> context.getBean(Reader.class).received.size() == 1);
            // With no database there is no outbox to wait in.
            assertThatThrownBy(() -> bus.publish("unheard", "")).isInstanceOf(BusException.class);
        }
    }

    @Test
    void inCapModeNamesHeadersAndJsonAreCaps() throws Exception {
        try (var context = TestApplications.with(Part.DATABASE)
                .sources(Reader.class)
                .properties(
                        "waypost.bus.cap.enabled=true",
                        "waypost.bus.cap.exchange=router",
                        "waypost.bus.cap.version=v2 ")
                .properties(
                        "waypost.bus.cap.topic-prefix=t",
                        "waypost.bus.cap.group-prefix=g",
                        "waypost.bus.cap.message-ttl=1h")
                .run()) {
            var clients = new ConnectionFactory();
            clients.setUri(context.getBean(Waypost.class).amqpUri());
            try (var connection = clients.newConnection()) {
                var channel = connection.createChannel();
                channel.queueDeclare("g.shop.v2", true, false, false, Map.of("x-message-ttl", 3_600_000));
                String dotNet = channel.queueDeclare().getQueue();
                channel.queueBind(dotNet, "router.v2", "t.orders");

                String id = context.getBean(Bus.class).publish("orders", new Order(7));

                var got = soon().until(() -> channel.basicGet(dotNet, true), Objects::nonNull);
                assertThat(new String(got.getBody(), UTF_8)).isEqualTo("{\"OrderId\":7}");
                assertThat(got.getProps().getHeaders().get("cap-msg-id")).hasToString(id);
                assertThat(channel.consumerCount("g.shop.v2")).isOne();
                soon().until(() -> context.getBean(Reader.class).received.equals(List.of(new Order(7))));
            }
        }
    }
}
