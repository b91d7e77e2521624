package dev.waypost.bench.survival;

import com.rabbitmq.client.Connection;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/**
 * Begins a transaction before a fault, and commits it afterwards. It acks the messages of the transaction before, which
 * fill the prefetch, so its own messages arrive only if its acks have survived too.
 */
final class OpenTransaction extends SurvivalCheck {
    private static final int MESSAGES = 3;

    private final String queue;
    private long committed;

    OpenTransaction(Connection connection, Violations violations) throws IOException {
        super(Guarantee.TRANSACTION_KEPT, connection, violations);
        queue = declareDurableQueue();
        channel.basicQos(MESSAGES);
        channel.txSelect();
        consume(queue, false, arrivals);
        for (int i = 0; i < MESSAGES; i++) {
            publish(i, NumberedMessage.SMALL_BYTES);
        }
        commit();
    }

    @Override
    void beforeFault() throws IOException, InterruptedException, TimeoutException {
        awaitArrivals(committed);
        channel.basicAck(arrivals.lastTag(), true);
        publish(0, NumberedMessage.SMALL_BYTES);
        publish(1, NumberedMessage.LARGE_BYTES);
        expectNoEffect();
    }

    @Override
    void afterFault() throws IOException, InterruptedException, TimeoutException {
        expectNoEffect();
        publish(2, NumberedMessage.SMALL_BYTES);
        commit();
        awaitArrivals(committed);
    }

    @Override
    void afterLoss(LossObserver observer) throws IOException, InterruptedException {
        observer.expectReturned(queue, committed - MESSAGES, MESSAGES);
    }

    private void publish(int index, int sizeBytes) throws IOException {
        new NumberedMessage(committed + index, sizeBytes).publish(channel, queue);
    }

    private void commit() throws IOException {
        channel.txCommit();
        committed += MESSAGES;
    }

    private void expectNoEffect() throws IOException {
        long queued = channel.messageCount(queue) + arrivals.arrived.count();
        violations.expect(
                guarantee, queued == committed, () -> "%d were queued, but %d committed".formatted(queued, committed));
    }
}
