package dev.waypost.bench.survival;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Looks, through a connection of its own, at what the client of a lost node has left behind. */
record LossObserver(Connection connection, Stopwatch sinceLoss, int limitSeconds, Violations violations) {
    private static final int POLL_MILLIS = 50;

    /**
     * Expects the queue to hold just these {@link NumberedMessage}s in time, with no failure counted, and deletes it.
     */
    void expectReturned(String queue, long firstNumber, int count) throws IOException, InterruptedException {
        Channel channel = connection.createChannel();
        while (channel.messageCount(queue) < count && sinceLoss.seconds() < limitSeconds) {
            Thread.sleep(POLL_MILLIS);
        }
        List<Long> numbers = new ArrayList<>();
        for (GetResponse next = channel.basicGet(queue, true); next != null; next = channel.basicGet(queue, true)) {
            numbers.add(NumberedMessage.of(next.getProps()).number());
            Number failures = (Number) next.getProps().getHeaders().getOrDefault("x-delivery-count", 0);
            violations.expect(
                    Guarantee.RETURN_IS_NO_FAILURE, failures.intValue() == 0, () -> "x-delivery-count is " + failures);
        }
        List<Long> expected =
                LongStream.range(firstNumber, firstNumber + count).boxed().toList();
        violations.expect(
                Guarantee.LOST_DELIVERIES_RETURN,
                numbers.equals(expected),
                () -> "after %.1f s the queue held %s, not %s".formatted(sinceLoss.seconds(), numbers, expected));
        delete(queue);
    }

    void expectDeleted(String queue) throws IOException, InterruptedException {
        while (exists(queue)) {
            if (sinceLoss.seconds() > limitSeconds) {
                violations.add(Guarantee.LOST_QUEUES_DELETED, queue);
                return;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    void delete(String queue) throws IOException {
        connection.createChannel().queueDelete(queue);
    }

    private boolean exists(String queue) throws IOException {
        Channel channel = connection.createChannel();
        try {
            channel.queueDeclarePassive(queue);
            channel.abort();
            return true;
        } catch (IOException refused) {
            if (channel.getCloseReason() != null
                    && channel.getCloseReason().getReason() instanceof AMQP.Channel.Close close) {
                // Another connection's exclusive queue is refused as locked.
                return close.getReplyCode() != AMQP.NOT_FOUND;
            }
            throw refused;
        }
    }
}
