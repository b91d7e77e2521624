package dev.waypost.bench.survival;

import com.rabbitmq.client.AlreadyClosedException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DeliverCallback;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * One thing that a client has when a fault begins, on a channel of its own, and must still have afterwards. An
 * exception from {@link #beforeFault} or {@link #afterFault} breaks the probe's guarantee.
 */
abstract class SurvivalCheck implements AutoCloseable {
    static final int TIMEOUT_SECONDS = 60;
    static final int POLL_MILLIS = 5;

    final Guarantee guarantee;
    final Channel channel;
    final Violations violations;
    final ArrivalChecker arrivals;

    SurvivalCheck(Guarantee guarantee, Connection connection, Violations violations) throws IOException {
        this.guarantee = guarantee;
        this.violations = violations;
        arrivals = new ArrivalChecker(violations);
        channel = connection.createChannel();
        // The library closes a channel itself when a consumer's ack meets a socket that has just been lost.
        channel.addShutdownListener(cause -> violations.expect(
                Guarantee.CHANNELS_KEPT, cause.isHardError() || cause.isInitiatedByApplication(), cause::getMessage));
    }

    void beforeFault() throws IOException, InterruptedException, TimeoutException {}

    abstract void afterFault() throws IOException, InterruptedException, TimeoutException;

    /** Instead of {@link #afterFault} if the client's node is lost: checks what is left, and deletes it. */
    abstract void afterLoss(LossObserver observer) throws IOException, InterruptedException;

    @Override
    public void close() {}

    /** With a delivery limit, the broker shows each message's count of failures. */
    final String declareDurableQueue() throws IOException {
        return channel.queueDeclare("probe-" + UUID.randomUUID(), true, false, false, Map.of("x-delivery-limit", 20))
                .getQueue();
    }

    final void consume(String queue, boolean autoAck, DeliverCallback callback) throws IOException {
        channel.basicConsume(queue, autoAck, callback, tag -> violations.add(Guarantee.CONSUMERS_KEPT, "on " + queue));
    }

    final void awaitArrivals(long count) throws InterruptedException, TimeoutException {
        await("message " + (count - 1) + " arrives", () -> arrivals.arrived.count() >= count);
    }

    /** Throws at once if the channel closes. */
    final void await(String expectation, BooleanSupplier holds) throws InterruptedException, TimeoutException {
        for (Stopwatch waiting = new Stopwatch(); !holds.getAsBoolean(); Thread.sleep(POLL_MILLIS)) {
            if (!channel.isOpen()) {
                throw new AlreadyClosedException(channel.getCloseReason());
            }
            if (waiting.seconds() > TIMEOUT_SECONDS) {
                throw new TimeoutException("waited %d s in vain until %s".formatted(TIMEOUT_SECONDS, expectation));
            }
        }
    }
}
