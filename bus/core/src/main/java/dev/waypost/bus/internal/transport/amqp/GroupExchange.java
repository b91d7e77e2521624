package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.io.IOException;

/**
 * The exchange through which a group publishes to its own queues by name. The default exchange would do the same, but
 * permission to write to it is permission to write to every queue.
 */
record GroupExchange(String group) {
    private static final String SUFFIX = ".direct";
    private static final String DEAD = ".dead";

    static GroupExchange forDeadQueue(String deadQueue) {
        return new GroupExchange(deadQueue.substring(0, deadQueue.length() - DEAD.length()));
    }

    static boolean isDirectExchange(String exchange) {
        return exchange.endsWith(SUFFIX);
    }

    String name() {
        return group + SUFFIX;
    }

    /** Returns the exchange's name. */
    String bind(Channel channel, String queue) throws IOException {
        channel.exchangeDeclare(name(), BuiltinExchangeType.DIRECT, true);
        channel.queueBind(queue, name(), queue);
        return name();
    }
}
