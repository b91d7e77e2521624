package dev.waypost.bench.careless;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import dev.waypost.bench.NumberedPublisher;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;

/**
 * Sends many requests on one channel without waiting for each. Queues are durable, and named {@code q0}, {@code q1}…
 */
record BulkRequests(Channel channel) {
    static final String FANOUT = "amq.fanout";
    static final String QUEUE = queue(0);
    static final Map<String, Object> NONE = Map.of();
    static final BasicProperties PLAIN = NumberedPublisher.persistent().build();

    /** Beyond the 128 MiB of journal after which the broker writes a checkpoint. */
    private static final int CHECKPOINT_MEBIBYTES = 140;

    interface Step {
        void take(int number) throws IOException;
    }

    static String queue(int number) {
        return "q" + number;
    }

    /** A table of about this many bytes that differs from every other number's. */
    static Map<String, Object> padding(int number, int bytes) {
        return Map.of("note", number + "x".repeat(bytes));
    }

    /** Returns once the broker has handled every step. */
    BulkRequests repeat(int count, Step step) throws IOException {
        for (int i = 0; i < count; i++) {
            step.take(i);
        }
        channel.exchangeDeclarePassive(FANOUT);
        return this;
    }

    BulkRequests queues(int count, Map<String, Object> arguments) throws IOException {
        return repeat(count, i -> channel.queueDeclareNoWait(queue(i), true, false, false, arguments));
    }

    BulkRequests boundQueues(int count, Map<String, Object> arguments, String exchange, String key) throws IOException {
        return queues(count, arguments).repeat(count, i -> channel.queueBindNoWait(queue(i), exchange, key, NONE));
    }

    BulkRequests fanout(int queues, Map<String, Object> arguments) throws IOException {
        return boundQueues(queues, arguments, FANOUT, "");
    }

    /** Binds the first queue again and again. */
    BulkRequests bindings(
            int count, String exchange, IntFunction<String> keys, IntFunction<Map<String, Object>> arguments)
            throws IOException {
        return queues(1, NONE)
                .repeat(count, i -> channel.queueBindNoWait(QUEUE, exchange, keys.apply(i), arguments.apply(i)));
    }

    BulkRequests publish(int count, String exchange, String key, IntFunction<BasicProperties> properties)
            throws IOException {
        return repeat(count, i -> channel.basicPublish(exchange, key, properties.apply(i), ClientSession.SMALL_BODY));
    }

    /** Publishes to {@code amq.fanout}. */
    BulkRequests publish(int count, IntFunction<BasicProperties> properties) throws IOException {
        return publish(count, FANOUT, "", properties);
    }

    BulkRequests publishBodies(int count, int bodyBytes) throws IOException {
        byte[] body = new byte[bodyBytes];
        return repeat(count, i -> channel.basicPublish(FANOUT, "", PLAIN, body));
    }

    /** Starts a consumer on each of the first queues, which has no prefetch and never acks. */
    BulkRequests consumeWithoutAck(int queues, CountDownLatch deliveries) throws IOException {
        return repeat(
                queues, i -> channel.basicConsume(queue(i), (tag, delivery) -> deliveries.countDown(), tag -> {}));
    }

    void causeCheckpoint() throws IOException {
        byte[] body = new byte[1 << 20];
        channel.queueDeclare("filler", true, false, false, Map.of("x-max-length", 1));
        repeat(CHECKPOINT_MEBIBYTES, i -> channel.basicPublish("", "filler", PLAIN, body));
    }

    static BasicProperties withHeader(String name, Object value) {
        return NumberedPublisher.persistent().headers(Map.of(name, value)).build();
    }
}
