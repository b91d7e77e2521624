package dev.waypost.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/** Publishes numbered, persistent messages to one queue, with many confirms outstanding. */
final class Publisher {
    private static final int CONFIRM_WINDOW = 10_000;
    private static final long PATIENCE_MILLIS = 60_000;

    private final Channel channel;
    private final String queue;
    private final Bodies bodies;
    private long published;

    Publisher(BrokerProcess broker, String queue, Bodies bodies) throws IOException, TimeoutException {
        this.channel = broker.channelTo(queue);
        this.queue = queue;
        this.bodies = bodies;
        channel.confirmSelect();
    }

    /** Returns once this many, counted from the first call, are confirmed. */
    void publishUpTo(long total) throws IOException, InterruptedException, TimeoutException {
        while (published < total) {
            channel.basicPublish("", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, bodies.of(published++));
            if (published % CONFIRM_WINDOW == 0 || published == total) {
                channel.waitForConfirmsOrDie(PATIENCE_MILLIS);
            }
        }
    }
}
