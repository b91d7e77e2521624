package dev.waypost.bench.careless;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.LatencyProbe;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;

/**
 * A well-behaved client in a virtual host of its own, whose latency shows what a careless client costs others. It runs
 * in a JVM of its own, so that the careless client's garbage collections do not count as the broker's delay.
 */
final class Bystander implements AutoCloseable {
    static final String VIRTUAL_HOST = "bystander";

    private static final int TIMEOUT_SECONDS = 60;
    private static final long WARM_UP_MILLIS = 1000;

    private final Process process;

    /** Returns once the bystander is warm. */
    Bystander(BrokerProcess broker) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Bystander.class.getName(),
                        broker.uri() + "/" + VIRTUAL_HOST)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        nextLine();
    }

    /** Prints a line once warm, and the percentiles once its input ends. */
    public static void main(String[] arguments) {
        try {
            ConnectionFactory factory = new ConnectionFactory();
            factory.setUri(arguments[0]);
            factory.setAutomaticRecoveryEnabled(false);
            Channel channel = factory.newConnection().createChannel();
            channel.confirmSelect();
            LatencyProbe probe = new LatencyProbe(channel);
            Thread.sleep(WARM_UP_MILLIS);
            long warmAtNanos = System.nanoTime();
            System.out.println("warm");
            System.in.readAllBytes();
            probe.stop();
            System.out.println(probe.describe(warmAtNanos, System.nanoTime()));
        } catch (Exception failed) {
            System.err.println("The bystander failed: " + failed);
            System.exit(1);
        }
    }

    /** Returns the latency percentiles, and fails if a message did not arrive. */
    String stop() throws IOException {
        process.getOutputStream().close();
        return nextLine();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    private String nextLine() throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new IOException("the bystander's process ended without a result");
        }
        return line;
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
