package dev.waypost.bench.scale;

import com.rabbitmq.client.AMQP;
import dev.waypost.bench.MinimalAmqpClient;
import java.io.IOException;
import java.net.URI;

/** A client that connects, passes one message through a new queue, and closes. The way the queue is deleted rotates. */
final class ShortLivedClient {
    private static final String EXCHANGE = "amq.topic";
    private static final int BUFFER_BYTES = 4096;

    private enum Ending {
        EXCLUSIVE,
        AUTO_DELETE,
        DELETED
    }

    private ShortLivedClient() {}

    static void run(URI broker, long number) throws IOException {
        Ending ending = Ending.values()[(int) (number % Ending.values().length)];
        String queue = "visit." + number;
        try (MinimalAmqpClient client = new MinimalAmqpClient(broker, BUFFER_BYTES)) {
            client.call(
                    new AMQP.Queue.Declare.Builder()
                            .queue(queue)
                            .durable(ending != Ending.EXCLUSIVE)
                            .exclusive(ending == Ending.EXCLUSIVE)
                            .autoDelete(ending == Ending.AUTO_DELETE)
                            .build(),
                    AMQP.Queue.DeclareOk.class);
            client.call(
                    new AMQP.Queue.Bind.Builder()
                            .queue(queue)
                            .exchange(EXCHANGE)
                            .routingKey(queue + ".*")
                            .build(),
                    AMQP.Queue.BindOk.class);
            client.consume(queue, 1);
            client.publish(EXCHANGE, queue + ".hello", number);
            client.receive(number);
            client.acknowledgeUpTo(1);
            if (ending == Ending.DELETED) {
                client.call(new AMQP.Queue.Delete.Builder().queue(queue).build(), AMQP.Queue.DeleteOk.class);
            }
        }
    }
}
