package dev.waypost.cli;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_BASIC;
import static dev.waypost.cli.BrokerProcess.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dkill.seed} repeats a run's choices, and {@code -Dkill.rounds} makes it longer. */
class KillTest {
    private static final long SEED = Long.getLong("kill.seed", new Random().nextLong());
    private static final int ROUNDS = Integer.getInteger("kill.rounds", 4);
    private static final int PUBLISHERS = 4;
    /** Each queue has one consumer, because the order of deliveries cannot be observed across several. */
    private static final List<String> QUEUES = List.of("fast", "slow");

    private static final int CONFIRM_WINDOW = 200;

    private final Random random = new Random(SEED);
    private final DeliveryAudit audit = new DeliveryAudit();

    @TempDir
    Path folder;

    @Test
    void killsUnderLoadLoseNothingConfirmedInventNothingAndKeepOrder() throws Exception {
        System.out.println("kill.seed=" + SEED);
        for (int round = 0; round < ROUNDS; round++) {
            try (var broker = new BrokerProcess(folder, 0, "--history-size=0")) {
                loadAndKill(broker);
            }
        }
        try (var broker = new BrokerProcess(folder, 0)) {
            drain(broker);
        }
        assertThat(audit.violations()).as("kill.seed=%d", SEED).isEmpty();
    }

    private void loadAndKill(BrokerProcess broker) throws Exception {
        ConnectionFactory clients = clientsOf(broker);
        // The small prefetch lets a backlog build up, so that recovery has more to restore than what was in flight.
        List<CountDownLatch> consumers = List.of(consume(clients, "fast", 500), consume(clients, "slow", 5));
        long killAt = audit.confirmedCount() + 1_000 + random.nextInt(40_000);
        List<CompletableFuture<Void>> publishers = new ArrayList<>();
        for (int i = 0; i < PUBLISHERS; i++) {
            Channel channel = clients.newConnection().createChannel();
            String queue = QUEUES.get(i % QUEUES.size());
            DeliveryAudit.Series series = audit.newSeries();
            publishers.add(CompletableFuture.runAsync(
                    () -> publishUntilKilled(channel, queue, series), task -> new Thread(task).start()));
        }
        await().pollInterval(Duration.ofMillis(2)).atMost(TIMEOUT).until(() -> audit.confirmedCount() >= killAt);
        assertThat(publishers).noneMatch(CompletableFuture::isDone);

        broker.kill();
        publishers.forEach(CompletableFuture::join);
        awaitEnd(consumers);
    }

    private void drain(BrokerProcess broker) throws Exception {
        ConnectionFactory clients = clientsOf(broker);
        List<CountDownLatch> consumers = new ArrayList<>();
        try (Connection connection = clients.newConnection()) {
            for (String queue : QUEUES) {
                consumers.add(consume(clients, queue, 500));
                DeliveryAudit.Series last = audit.newSeries();
                connection.createChannel().basicPublish("", queue, PERSISTENT_BASIC, last.nextBody());
                await().atMost(TIMEOUT).until(last::anyDelivered);
            }
        }
        broker.kill();
        awaitEnd(consumers);
    }

    private static ConnectionFactory clientsOf(BrokerProcess broker) throws IOException {
        ConnectionFactory clients = broker.clients();
        clients.setExceptionHandler(new ForgivingExceptionHandler() {
            @Override
            protected void log(String message, Throwable expectedAfterAKill) {}
        });
        return clients;
    }

    /** The latch opens when the connection has ended and its last delivery has been counted. */
    private CountDownLatch consume(ConnectionFactory clients, String queue, int prefetch) throws Exception {
        CountDownLatch ended = new CountDownLatch(1);
        Channel channel = clients.newConnection().createChannel();
        channel.queueDeclare(queue, true, false, false, null);
        channel.basicQos(prefetch);
        channel.basicConsume(
                queue,
                false,
                (tag, delivery) -> {
                    audit.delivered(delivery.getBody(), delivery.getEnvelope().isRedeliver());
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                },
                (tag, signal) -> ended.countDown());
        return ended;
    }

    private static void awaitEnd(List<CountDownLatch> consumers) {
        await().atMost(TIMEOUT).until(() -> consumers.stream().allMatch(ended -> ended.getCount() == 0));
    }

    private static void publishUntilKilled(Channel channel, String queue, DeliveryAudit.Series series) {
        try {
            channel.confirmSelect();
            channel.addConfirmListener(series::confirmed, (tag, multiple) -> series.refused(tag));
            while (true) {
                for (int i = 0; i < CONFIRM_WINDOW; i++) {
                    channel.basicPublish("", queue, PERSISTENT_BASIC, series.nextBody());
                }
                channel.waitForConfirms();
            }
        } catch (IOException | ShutdownSignalException killed) {
            channel.getConnection().abort();
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
    }
}
