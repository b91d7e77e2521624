package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.input.Digest;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A rate limit over all instances: each permit is an empty message from a rate-limited queue. The limit is not set on
 * the group's queue, whose arguments could never be changed. A new limit gets a new queue, and the old queue expires.
 */
final class RateLimitPermits {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimitPermits.class);
    private static final int MAX_QUEUED_PERMITS = 100;

    private final BrokerConnection connection;
    private final GroupExchange direct;
    private final Set<String> declared = new HashSet<>();
    private @Nullable Channel channel;

    RateLimitPermits(BrokerConnection connection, GroupExchange direct) {
        this.direct = direct;
        this.connection = connection;
    }

    synchronized boolean tryTake(String groupQueue, String name, int limit, Duration period) {
        String queue =
                groupQueue + ".rate." + Digest.hex(name, limit + "/" + period).substring(0, 12);
        if (connection.isBlocked()) {
            return false;
        }
        try {
            var open = channel();
            if (declared.add(queue)) {
                open.queueDeclare(
                        queue,
                        false,
                        false,
                        false,
                        Map.of(
                                "x-rate-limit",
                                limit,
                                "x-rate-period",
                                period.toMillis(),
                                "x-rate-algorithm",
                                "sliding-window",
                                "x-max-length",
                                MAX_QUEUED_PERMITS,
                                "x-expires",
                                period.toMillis() + ConsumerChannel.UNUSED_QUEUE_MILLIS));
                direct.bind(open, queue);
            }
            open.basicPublish(direct.name(), queue, null, new byte[0]);
            return open.basicGet(queue, true) != null;
        } catch (IOException | ShutdownSignalException e) {
            LOG.debug("No permit from {}", queue, e);
            return false;
        }
    }

    private Channel channel() throws IOException {
        if (channel == null || !channel.isOpen()) {
            channel = connection.openChannel();
            declared.clear();
        }
        return channel;
    }
}
