package dev.waypost.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Consumes what a {@link NumberedPublisher} sent, and checks that each message is the next one, unaltered. */
public final class CheckingConsumer {
    private static final int PREFETCH = 2_000;
    private static final int ACK_EVERY = PREFETCH / 4;
    private static final long TIMEOUT_SECONDS = 60;

    private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
    private final Channel channel;
    private final String queue;
    private final SeededBodies bodies;
    private long received;

    public CheckingConsumer(BrokerProcess broker, String queue, SeededBodies bodies)
            throws IOException, TimeoutException {
        this.channel = broker.channelTo(queue);
        this.queue = queue;
        this.bodies = bodies;
        channel.basicQos(PREFETCH);
        channel.basicConsume(queue, false, (tag, delivery) -> arrived.add(delivery), tag -> {});
    }

    /** Returns once {@code total} messages, counted from the first call, are checked and acked. */
    public void receiveUpTo(long total) throws IOException, InterruptedException {
        while (received < total) {
            long tag = next().getEnvelope().getDeliveryTag();
            if (received % ACK_EVERY == 0 || received == total) {
                channel.basicAck(tag, true);
            }
        }
    }

    /** Checks one message, and leaves it unacknowledged. */
    Delivery next() throws InterruptedException {
        Delivery delivery = arrived.poll(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        if (delivery == null) {
            throw new IllegalStateException("message %d of queue %s did not arrive".formatted(received, queue));
        }
        if (!Arrays.equals(delivery.getBody(), bodies.of(received))) {
            throw new IllegalStateException("delivery %d of queue %s is not that message".formatted(received, queue));
        }
        received++;
        return delivery;
    }
}
