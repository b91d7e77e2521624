package dev.waypost.bench.survival;

import com.rabbitmq.client.Connection;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Holds a full prefetch of deliveries through a fault. One more message waits, and so shows whether they still count.
 */
final class HeldDeliveries extends SurvivalCheck {
    private static final int PREFETCH = 5;

    private final String queue;
    private long acked;

    HeldDeliveries(Connection connection, Violations violations) throws IOException {
        super(Guarantee.UNACKED_KEPT, connection, violations);
        queue = declareDurableQueue();
        channel.basicQos(PREFETCH);
        channel.confirmSelect();
        consume(queue, false, arrivals);
    }

    @Override
    void beforeFault() throws IOException, InterruptedException, TimeoutException {
        for (int i = 0; i <= PREFETCH; i++) {
            new NumberedMessage(acked + i, NumberedMessage.SMALL_BYTES).publish(channel, queue);
        }
        channel.waitForConfirmsOrDie(TimeUnit.SECONDS.toMillis(TIMEOUT_SECONDS));
        awaitArrivals(acked + PREFETCH);
    }

    @Override
    void afterFault() throws IOException, InterruptedException, TimeoutException {
        long ready = channel.messageCount(queue);
        violations.expect(guarantee, ready == 1, () -> ready + " messages wait behind the prefetch, not 1");
        // Singly, since the broker refuses a tag that it has forgotten only then.
        long lastHeld = arrivals.lastTag();
        for (long tag = lastHeld - PREFETCH + 1; tag <= lastHeld; tag++) {
            channel.basicAck(tag, false);
        }
        acked += PREFETCH + 1;
        awaitArrivals(acked);
        channel.basicAck(arrivals.lastTag(), false);
    }

    @Override
    void afterLoss(LossObserver observer) throws IOException, InterruptedException {
        observer.expectReturned(queue, acked, PREFETCH + 1);
    }
}
