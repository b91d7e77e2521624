package dev.waypost.bus;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.TestDatabase;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Makes databases and buses for a test, each test under a prefix of its own, and closes them afterwards. */
final class BusFixture implements AfterEachCallback {
    private static final AtomicInteger TESTS = new AtomicInteger();

    final String prefix = "t" + TESTS.incrementAndGet();
    private final Supplier<URI> broker;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    BusFixture(Supplier<URI> broker) {
        this.broker = broker;
    }

    static org.awaitility.core.ConditionFactory await() {
        return org.awaitility.Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60));
    }

    static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        return requireNonNull(queue.poll(60, TimeUnit.SECONDS), "Nothing came");
    }

    /** A database with a table {@code effects} for handlers to write to. */
    TestDatabase database(DatabaseServer server) {
        var database = closeLater(server.newDatabase());
        database.execute("create table effects (what varchar(100))");
        return database;
    }

    static void effect(Connection connection, String what) throws SQLException {
        TestDatabase.execute(connection, "insert into effects values (?)", what);
    }

    BusBuilder builder() {
        return Bus.builder()
                .broker(broker.get())
                .prefix(prefix)
                .allowDirectPublish()
                .pollInterval(Duration.ofMillis(50));
    }

    BusBuilder builder(TestDatabase database) {
        return builder().dataSource(database.dataSource());
    }

    Bus bus(BusBuilder builder) {
        return closeLater(builder.build());
    }

    /** A started bus without a database. */
    Bus bus() {
        return bus(builder()).start();
    }

    Bus bus(TestDatabase database) {
        return bus(builder(database)).start();
    }

    /** Subscribes a group that only collects its payloads. */
    static BlockingQueue<String> collect(Bus bus, String topic, String group) {
        var payloads = new LinkedBlockingQueue<String>();
        bus.subscribe(topic, group, String.class, it -> payloads.add(it.payload()));
        return payloads;
    }

    static List<Event.Kind> events(Bus bus) {
        var kinds = new CopyOnWriteArrayList<Event.Kind>();
        bus.monitor().listen(event -> kinds.add(event.kind()));
        return kinds;
    }

    /** A channel of a plain AMQP client. */
    Channel channel() throws Exception {
        return channel(broker.get());
    }

    Channel channel(URI address) throws Exception {
        var factory = new ConnectionFactory();
        factory.setHost(address.getHost());
        factory.setPort(address.getPort());
        factory.setAutomaticRecoveryEnabled(false);
        var connection = factory.newConnection();
        closeLater(connection::abort);
        return connection.createChannel();
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        open.push(resource);
        return resource;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
