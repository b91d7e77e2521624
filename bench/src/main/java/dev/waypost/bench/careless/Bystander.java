package dev.waypost.bench.careless;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.LatencyProbe;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.Stopwatch;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;

/** A well-behaved client in a virtual host of its own, whose latency shows what a careless client costs others. */
final class Bystander {
    static final String VIRTUAL_HOST = "bystander";

    private static final int TIMEOUT_SECONDS = 60;
    private static final long WARM_UP_MILLIS = 500;

    private final LatencyProbe probe;
    private final long warmAtNanos;

    Bystander(BrokerProcess broker) throws Exception {
        Channel channel = broker.newFactory(VIRTUAL_HOST).newConnection().createChannel();
        channel.confirmSelect();
        probe = new LatencyProbe(channel);
        Thread.sleep(WARM_UP_MILLIS);
        warmAtNanos = System.nanoTime();
    }

    /** Returns the latency percentiles, and fails if a message did not arrive. */
    String stop() throws Exception {
        probe.stop();
        return probe.describe(warmAtNanos, System.nanoTime());
    }

    /**
     * Connects anew and uses a little of each shared resource: a connection, queues, a binding, an id and an expiry
     * timer.
     */
    static String serveNewClient(BrokerProcess broker) throws Exception {
        Stopwatch visiting = new Stopwatch();
        try (Connection connection = broker.newFactory(VIRTUAL_HOST).newConnection()) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            Map<String, Object> arguments = Map.of("x-dedup-window", 60_000, "x-dead-letter-exchange", "amq.fanout");
            String first =
                    channel.queueDeclare("", false, true, false, arguments).getQueue();
            String second = channel.queueDeclare().getQueue();
            channel.queueBind(second, "amq.fanout", "");
            CountDownLatch expired = new CountDownLatch(1);
            channel.basicConsume(second, true, (tag, delivery) -> expired.countDown(), tag -> {});
            var properties =
                    NumberedPublisher.persistent().messageId(UUID.randomUUID().toString());
            channel.basicPublish("", first, null, ClientSession.SMALL_BODY);
            channel.basicPublish("", first, properties.expiration("1").build(), ClientSession.SMALL_BODY);
            channel.waitForConfirmsOrDie(SECONDS.toMillis(TIMEOUT_SECONDS));
            if (!expired.await(TIMEOUT_SECONDS, SECONDS)) {
                throw new TimeoutException("its message did not expire");
            }
            return "served in %.0f ms".formatted(visiting.seconds() * 1000);
        }
    }
}
