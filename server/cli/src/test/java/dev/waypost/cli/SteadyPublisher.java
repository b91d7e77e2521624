package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Publishes 0, 1, 2 and so on to any of the addresses, each until it is confirmed. */
final class SteadyPublisher implements AutoCloseable {
    private final ConnectionFactory factory = new ConnectionFactory();
    private final AtomicInteger confirmed = new AtomicInteger();
    private final Thread thread;
    private volatile boolean isClosed;

    SteadyPublisher(String queue, List<Address> addresses) {
        factory.setAutomaticRecoveryEnabled(false);
        thread = new Thread(() -> {
            while (!isClosed) {
                publishUntilCutOff(queue, addresses);
            }
        });
        thread.start();
    }

    void awaitMoreConfirms() {
        int before = confirmed.get();
        await().atMost(BrokerProcess.TIMEOUT).until(() -> confirmed.get() > before + 20);
    }

    /** Returns how many are confirmed. */
    int stop() throws InterruptedException {
        close();
        thread.join();
        return confirmed.get();
    }

    @Override
    public void close() {
        isClosed = true;
    }

    private void publishUntilCutOff(String queue, List<Address> addresses) {
        try (Connection connection = factory.newConnection(addresses)) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            while (!isClosed) {
                byte[] body = confirmed.toString().getBytes(UTF_8);
                channel.basicPublish("", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, body);
                channel.waitForConfirmsOrDie(BrokerProcess.TIMEOUT.toMillis());
                confirmed.incrementAndGet();
            }
        } catch (IOException | TimeoutException | InterruptedException | ShutdownSignalException cutOff) {
            // The same number goes out again.
        }
    }
}
