package dev.waypost.cli;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.HttpSettings;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.User;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A broker in this JVM whose segments and checkpoints are so small that a test soon has many. */
final class SmallSegmentBroker implements AutoCloseable {
    static final Retention ALL_HISTORY = new Retention(Long.MAX_VALUE, Long.MAX_VALUE);
    static final Retention NO_HISTORY = new Retention(0, Long.MAX_VALUE);

    private final Broker broker;
    private final List<Connection> connections = new CopyOnWriteArrayList<>();

    SmallSegmentBroker(Path folder, Retention retention) throws IOException {
        this(folder, retention, 1);
    }

    SmallSegmentBroker(Path folder, Retention retention, int shardCount) throws IOException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        broker = Broker.start(new BrokerSettings(
                folder,
                shardCount,
                anyPort,
                null,
                List.of(),
                User::guest,
                "/",
                0,
                64 << 20,
                new StoreSettings(retention, 256 << 10, 256 << 10, 64 << 10, 256 << 10, 1000, 1, 0),
                EngineLimits.DEFAULT,
                new AmqpLimits(1 << 20, 64, 16, BrokerProcess.TIMEOUT),
                new HttpSettings(anyPort, null, null, null, List.of(), BrokerProcess.TIMEOUT, 1 << 20)));
    }

    int httpPort() {
        return broker.httpAddress().getPort();
    }

    CliRunner cli() {
        return new CliRunner().set("WAYPOST_URL", "http://127.0.0.1:" + httpPort());
    }

    Channel channel() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        // Checking a password is slow by design, and slower on a busy machine.
        factory.setHandshakeTimeout(120_000);
        factory.setHost("127.0.0.1");
        factory.setPort(broker.amqpAddress().getPort());
        factory.setAutomaticRecoveryEnabled(false);
        Connection connection = factory.newConnection();
        connections.add(connection);
        return connection.createChannel();
    }

    @Override
    public void close() {
        connections.forEach(Connection::abort);
        broker.stop();
    }
}
