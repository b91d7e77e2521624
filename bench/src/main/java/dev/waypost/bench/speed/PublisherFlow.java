package dev.waypost.bench.speed;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waypost.bench.MinimalAmqpClient;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.SeededBodies;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** One publisher, and the queues that get its messages, each with a consumer that checks that all come, in order. */
final class PublisherFlow {
    private static final String EXCHANGE = "amq.direct";
    private static final int BUFFER_BYTES = 256 * 1024;

    /** @param window how many messages may be unconfirmed */
    record Shape(int bodyBytes, int fanout, int window, int prefetch, int ackEvery) {}

    private final String name;
    private final Shape shape;
    private final URI broker;
    private final LongAdder confirmed = new LongAdder();
    private final LongAdder delivered = new LongAdder();
    private volatile boolean stopWanted;
    private volatile long total = Long.MAX_VALUE;

    PublisherFlow(String name, Shape shape, URI broker) {
        this.name = name;
        this.shape = shape;
        this.broker = broker;
    }

    void declare(Channel channel) throws IOException {
        for (int copy = 0; copy < shape.fanout(); copy++) {
            channel.queueDeclare(queue(copy), true, false, false, Map.of());
            channel.queueBind(queue(copy), EXCHANGE, name);
        }
    }

    /** Returns after {@link #stop}, once every message has been confirmed and has arrived. */
    void run() throws Exception {
        Parallel.run(shape.fanout() + 1, thread -> {
            if (thread == shape.fanout()) {
                publish();
            } else {
                consume(queue(thread));
            }
        });
    }

    void stop() {
        stopWanted = true;
    }

    long confirmed() {
        return confirmed.sum();
    }

    long delivered() {
        return delivered.sum();
    }

    private void publish() throws IOException {
        byte[] message = MinimalAmqpClient.publishFrames(EXCHANGE, name, new SeededBodies(shape.bodyBytes()).of(0));
        int bodyOffset = message.length - 1 - shape.bodyBytes();
        int batchSize = BUFFER_BYTES / message.length;
        ByteBuffer batch = ByteBuffer.allocate(batchSize * message.length);
        while (batch.hasRemaining()) {
            batch.put(message);
        }
        MinimalAmqpClient client = new MinimalAmqpClient(broker, BUFFER_BYTES);
        client.call(new AMQP.Confirm.Select.Builder().build(), AMQP.Confirm.SelectOk.class);
        long sent = 0;
        while (confirmed() < total) {
            int count = (int) Math.min(batchSize, shape.window() - (sent - confirmed()));
            if (count == 0 || sent == total) {
                readConfirms(client);
                continue;
            }
            // Set before the last batch is sent, so that no consumer waits for a further message.
            if (stopWanted) {
                total = sent + count;
            }
            for (int i = 0; i < count; i++) {
                batch.putLong(i * message.length + bodyOffset, sent++);
            }
            client.write(batch.array(), count * message.length);
        }
        client.close();
    }

    private void readConfirms(MinimalAmqpClient client) throws IOException {
        do {
            AMQP.Basic.Ack ack = client.expect(AMQP.Basic.Ack.class);
            confirmed.add(ack.getMultiple() ? ack.getDeliveryTag() - confirmed() : 1);
        } while (client.hasInput());
    }

    private void consume(String queue) throws IOException {
        MinimalAmqpClient client = new MinimalAmqpClient(broker, BUFFER_BYTES);
        client.consume(queue, shape.prefetch());
        long received = 0;
        while (received < total) {
            client.receive(received++);
            delivered.increment();
            if (received % shape.ackEvery() == 0 || received == total) {
                client.acknowledgeUpTo(received);
            }
        }
        client.close();
    }

    private String queue(int copy) {
        return name + "." + copy;
    }
}
