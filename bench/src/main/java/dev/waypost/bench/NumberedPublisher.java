package dev.waypost.bench;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import java.util.function.LongFunction;

/** Publishes numbered, persistent messages, with many confirms outstanding. */
public final class NumberedPublisher {
    private static final int CONFIRM_WINDOW = 10_000;
    private static final long TIMEOUT_MILLIS = 60_000;

    private final Channel channel;
    private final String exchange;
    private final LongFunction<String> routingKeys;
    private final LongFunction<BasicProperties> properties;
    private final LongFunction<byte[]> bodies;
    private long published;

    public NumberedPublisher(BrokerProcess broker, String queue, SeededBodies bodies)
            throws IOException, TimeoutException {
        this(broker.channelTo(queue), queue, bodies);
    }

    public NumberedPublisher(Channel channel, String queue, SeededBodies bodies) throws IOException {
        this(channel, queue, number -> MessageProperties.MINIMAL_PERSISTENT_BASIC, bodies::of);
    }

    /** Each body is the message's number. */
    NumberedPublisher(Channel channel, String queue, LongFunction<BasicProperties> properties) throws IOException {
        this(channel, queue, properties, NumberBody::of);
    }

    NumberedPublisher(
            Channel channel, String queue, LongFunction<BasicProperties> properties, LongFunction<byte[]> bodies)
            throws IOException {
        this(channel, "", number -> queue, properties, bodies);
    }

    public NumberedPublisher(
            Channel channel,
            String exchange,
            LongFunction<String> routingKeys,
            LongFunction<BasicProperties> properties,
            LongFunction<byte[]> bodies)
            throws IOException {
        this.channel = channel;
        this.exchange = exchange;
        this.routingKeys = routingKeys;
        this.properties = properties;
        this.bodies = bodies;
        channel.confirmSelect();
    }

    public static BasicProperties.Builder persistent() {
        return MessageProperties.MINIMAL_PERSISTENT_BASIC.builder();
    }

    /** Returns once {@code total} messages, counted from the first call, are confirmed. */
    public void publishUpTo(long total) throws IOException, InterruptedException, TimeoutException {
        while (published < total) {
            channel.basicPublish(
                    exchange, routingKeys.apply(published), properties.apply(published), bodies.apply(published));
            published++;
            if (published % CONFIRM_WINDOW == 0 || published == total) {
                channel.waitForConfirmsOrDie(TIMEOUT_MILLIS);
            }
        }
    }
}
