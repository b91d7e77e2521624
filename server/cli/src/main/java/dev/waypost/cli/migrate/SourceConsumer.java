package dev.waypost.cli.migrate;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A consumer of one of the source's queues. The prefetch bounds what it holds. */
final class SourceConsumer extends DefaultConsumer {
    private static final int POLL_MILLIS = 200;

    private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private String tag = "";

    private SourceConsumer(Channel channel) {
        super(channel);
    }

    static SourceConsumer open(Channel channel, String queue, int prefetch) throws IOException {
        var consumer = new SourceConsumer(channel);
        channel.basicQos(prefetch);
        consumer.tag = channel.basicConsume(queue, false, consumer);
        return consumer;
    }

    /** Returns the deliveries that have arrived, in order, or none after a short wait. */
    List<Delivery> next() throws InterruptedException {
        var batch = new ArrayList<Delivery>();
        Delivery first = arrived.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
        if (first != null) {
            batch.add(first);
            arrived.drainTo(batch);
        }
        return batch;
    }

    /**
     * Cancels the consumer, and returns the remaining deliveries. If they were requeued instead, they could lose their
     * order and would count as failed.
     */
    List<Delivery> stop() throws IOException, InterruptedException, TimeoutException {
        if (ended.getCount() > 0) {
            getChannel().basicCancel(tag);
        }
        if (!ended.await(MigrationEndpoint.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
            throw new TimeoutException();
        }
        return List.copyOf(arrived);
    }

    @Override
    public void handleDelivery(String consumer, Envelope envelope, AMQP.BasicProperties properties, byte[] body) {
        arrived.add(new Delivery(envelope, properties, body));
    }

    @Override
    public void handleCancelOk(String consumer) {
        ended.countDown();
    }

    @Override
    public void handleCancel(String consumer) {
        ended.countDown();
    }

    @Override
    public void handleShutdownSignal(String consumer, ShutdownSignalException signal) {
        // The source has requeued these messages, so moving them would make duplicates.
        arrived.clear();
        ended.countDown();
    }
}
