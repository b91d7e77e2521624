package dev.waypost.bench;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** A key whose first message is delivered and not acknowledged, with many more behind it. */
final class StuckKey {
    /** A single key moves one message a round trip, which is too slow to check them all. */
    private static final int CHECKED_AFTER_RELEASE = 1_000;

    private final Channel channel;
    private final String queue;
    private final int waiting;
    private long heldTag;

    StuckKey(BrokerProcess broker, String queue, int waiting)
            throws IOException, TimeoutException, InterruptedException {
        this.channel = broker.channelTo(queue);
        this.queue = queue;
        this.waiting = waiting;
        BasicProperties keyed = NumberedPublisher.persistent()
                .headers(Map.of(KeyedBacklog.HEADER, "stuck"))
                .build();
        // The numbers are negative, so that any other consumer that gets one of these messages fails.
        NumberedPublisher publisher =
                new NumberedPublisher(channel, queue, number -> keyed, number -> NumberBody.of(~number));
        publisher.publishUpTo(1);
        hold(0);
        publisher.publishUpTo(1L + waiting);
    }

    /**
     * Call when the queue holds nothing else. Checks that all messages still wait, and that the first come in order.
     */
    void release() throws IOException {
        QueueLength.expect(channel, queue, waiting);
        for (int number = 1; number <= Math.min(waiting, CHECKED_AFTER_RELEASE); number++) {
            channel.basicAck(heldTag, false);
            hold(number);
        }
    }

    private void hold(int number) throws IOException {
        GetResponse next = channel.basicGet(queue, false);
        if (next == null || NumberBody.read(next.getBody()) != ~number) {
            throw new IllegalStateException("message %d of the stuck key did not come in its turn".formatted(number));
        }
        heldTag = next.getEnvelope().getDeliveryTag();
    }
}
