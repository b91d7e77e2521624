package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.BuiltinExchangeType;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * Delays messages on plain RabbitMQ, which expires only the message at the head of a queue. So a group has a delay
 * queue for each power of two of milliseconds, whose messages expire into the queue that their routing key names. A
 * message that comes out too early goes into a shorter delay queue.
 */
final class DelayQueues {
    private static final long SHORTEST_MILLIS = 1 << 4;
    private static final long LONGEST_MILLIS = 1 << 30;

    private DelayQueues() {}

    /** Declares the delay queue for this wait, and returns its exchange. */
    static String declare(BrokerConnection connection, GroupExchange direct, String queue, Duration wait)
            throws IOException, TimeoutException {
        long millis = ttlMillis(wait.toMillis());
        String name = direct.group() + ".wait." + millis;
        try (var channel = connection.openChannel()) {
            channel.exchangeDeclare(name, BuiltinExchangeType.FANOUT, true);
            channel.queueDeclare(
                    name,
                    true,
                    false,
                    false,
                    Map.of("x-message-ttl", millis, "x-dead-letter-exchange", direct.bind(channel, queue)));
            channel.queueBind(name, name, "");
        }
        return name;
    }

    /** Being up to 50 ms late saves the last few hops. */
    static long ttlMillis(long waitMillis) {
        long fitting = Long.highestOneBit(waitMillis + 50);
        return Math.max(SHORTEST_MILLIS, Math.min(fitting, LONGEST_MILLIS));
    }
}
