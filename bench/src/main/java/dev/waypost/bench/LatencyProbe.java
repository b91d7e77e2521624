package dev.waypost.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.DoubleStream;

/** Times a trickle of messages from publish to delivery. It never waits for a delivery, so a stall counts in full. */
public final class LatencyProbe {
    private static final String QUEUE = "probe";
    private static final long INTERVAL_MILLIS = 5;
    private static final long TIMEOUT_SECONDS = 60;

    private record Sample(long sentNanos, long arrivedNanos) {}

    private final List<Sample> samples = new ArrayList<>();
    private final Semaphore arrived = new Semaphore(0);
    private final Channel channel;
    private final FutureTask<Integer> sending;
    private volatile boolean stopped;

    public LatencyProbe(BrokerProcess broker) throws IOException, TimeoutException {
        this(broker.newChannel());
    }

    /** Takes over the channel and its connection. */
    public LatencyProbe(Channel channel) throws IOException {
        this.channel = channel;
        channel.queueDeclare(QUEUE, true, false, false, null);
        channel.basicConsume(QUEUE, true, (tag, delivery) -> add(NumberBody.read(delivery.getBody())), tag -> {});
        sending = new FutureTask<>(this::send);
        new Thread(sending, "probe").start();
    }

    /** Stops sending, and returns once every message sent has arrived. */
    public void stop() throws InterruptedException, ExecutionException {
        stopped = true;
        if (!arrived.tryAcquire(sending.get(), TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            throw new IllegalStateException("a probe did not arrive");
        }
        // Its consumer would take the messages of the next probe.
        channel.getConnection().abort();
    }

    public String describe(long fromNanos, long toNanos) {
        return Percentiles.ofMillis(latencyMillis(fromNanos, toNanos));
    }

    /**
     * The latencies of the messages that were in flight at any time between these readings of {@link System#nanoTime}.
     */
    public synchronized DoubleStream latencyMillis(long fromNanos, long toNanos) {
        return List.copyOf(samples).stream()
                .filter(sample -> sample.arrivedNanos() >= fromNanos && sample.sentNanos() < toNanos)
                .mapToDouble(sample -> (sample.arrivedNanos() - sample.sentNanos()) / 1e6);
    }

    private int send() throws IOException, InterruptedException {
        int sent = 0;
        while (!stopped) {
            channel.basicPublish(
                    "", QUEUE, MessageProperties.MINIMAL_PERSISTENT_BASIC, NumberBody.of(System.nanoTime()));
            sent++;
            Thread.sleep(INTERVAL_MILLIS);
        }
        return sent;
    }

    private synchronized void add(long sentNanos) {
        samples.add(new Sample(sentNanos, System.nanoTime()));
        arrived.release();
    }
}
