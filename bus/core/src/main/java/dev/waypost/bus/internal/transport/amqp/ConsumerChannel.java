package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One channel with one consumer: it declares and binds the queue, receives deliveries, and tracks the unacked ones. */
final class ConsumerChannel {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerChannel.class);

    /** How long a temporary queue outlives its consumer, so that an outage of the broker loses nothing. */
    static final int UNUSED_QUEUE_MILLIS = 60_000;

    private final QueueSpec spec;
    private final AmqpSettler settler;
    private final Consumer<InboundMessage> receiver;
    private final Channel channel;
    private final String brokerGroup;
    private final String server;
    private final boolean waypost;
    private final QueueBinder binder;
    private final Set<AmqpInboundMessage> unacked = ConcurrentHashMap.newKeySet();
    private final Queue<BooleanSupplier> unsettled = new ConcurrentLinkedQueue<>();
    private volatile @Nullable String consumerTag;
    private volatile boolean opened;
    private volatile boolean ended;
    private Deadline nextTouch = Deadline.in(Duration.ZERO);

    ConsumerChannel(
            BrokerConnection connection,
            ConfirmingSender messages,
            QueueSpec spec,
            AmqpSettler settler,
            Consumer<InboundMessage> receiver)
            throws IOException {
        this.spec = spec;
        this.settler = settler;
        this.receiver = receiver;
        this.channel = connection.openChannel();
        this.brokerGroup = connection.brokerGroup();
        this.server = connection.status().address();
        this.waypost = connection.status().waypost();
        this.binder = new QueueBinder(connection, channel, messages, spec);
    }

    void open() throws IOException {
        channel.queueDeclare(spec.queue(), true, false, false, queueArguments());
        channel.basicQos(spec.prefetch());
        binder.bindAll();
        opened = true;
    }

    /** Starts or cancels the consumer, unless it is already in that state. */
    void consume(boolean wanted) throws IOException {
        String tag = consumerTag;
        if (wanted && tag == null) {
            Map<String, Object> arguments = waypost
                    ? Map.of(
                            "x-receipts",
                            true,
                            "x-consumer-timeout",
                            spec.deliveryTimeout().toMillis())
                    : Map.of();
            consumerTag =
                    channel.basicConsume(spec.queue(), false, arguments, this::deliver, cancelled -> ended = true);
        } else if (!wanted && tag != null) {
            consumerTag = null;
            channel.basicCancel(tag);
        }
    }

    /** They include no setting of a subscription, since a broker refuses to change a queue's arguments. */
    private Map<String, Object> queueArguments() {
        var arguments = new HashMap<String, Object>();
        var capTtl = spec.capTtl();
        if (capTtl != null) {
            arguments.put("x-message-ttl", capTtl.toMillis());
        } else if (waypost) {
            arguments.put("x-delivery-limit", Transport.MAX_FAILURES);
        }
        if (spec.temporary()) {
            arguments.put("x-expires", UNUSED_QUEUE_MILLIS);
        }
        return arguments;
    }

    private void deliver(String tag, com.rabbitmq.client.Delivery delivery) {
        var inbound = new AmqpInboundMessage(this, settler, delivery, spec.idScope());
        unacked.add(inbound);
        var early = waypost ? Duration.ZERO : inbound.envelope().delayLeft();
        if (early.isZero() && (waypost || !AmqpCodec.isNearDeliveryLimit(delivery.getProperties()))) {
            receiver.accept(inbound);
        } else {
            inbound.retry(early, "", false);
        }
    }

    String brokerGroup() {
        return brokerGroup;
    }

    String server() {
        return server;
    }

    boolean isWaypost() {
        return waypost;
    }

    boolean isOpen() {
        return opened && isAlive();
    }

    boolean isAlive() {
        return !ended && channel.isOpen();
    }

    void maintain() throws IOException {
        if (waypost && nextTouch.hasPassed()) {
            nextTouch = Deadline.in(spec.deliveryTimeout().dividedBy(4));
            settler.touch(List.copyOf(unacked));
        }
        retryUnsettled();
        binder.maintain();
    }

    /** A delivery that cannot be settled now stays unacked. Requeued, it would return at once and fail for ever. */
    void settleOrRetryLater(BooleanSupplier settling) {
        if (!trySettle(settling)) {
            unsettled.add(settling);
        }
    }

    private void retryUnsettled() {
        for (int left = unsettled.size(); left > 0; left--) {
            var settling = unsettled.remove();
            if (!trySettle(settling)) {
                unsettled.add(settling);
                return;
            }
        }
    }

    private boolean trySettle(BooleanSupplier settling) {
        try {
            return settling.getAsBoolean();
        } catch (RuntimeException | Error e) {
            LOG.error("Settling a message of {} failed, so the broker gets it back", spec.queue(), e);
            abandon();
            return true;
        }
    }

    void ack(AmqpInboundMessage inbound) {
        unacked.remove(inbound);
        quietly(() -> channel.basicAck(inbound.tag(), false));
    }

    /** Marks the channel as ended. The consumer's thread then closes it, which requeues the unacked deliveries. */
    void abandon() {
        ended = true;
    }

    void cancel() {
        quietly(() -> consume(false));
    }

    void deleteQueue() {
        quietly(() -> channel.queueDelete(spec.queue()));
    }

    void close() {
        ended = true;
        quietly(channel::abort);
    }

    private interface Request {
        void send() throws IOException;
    }

    /** Ignores a closed channel: the broker has then requeued its deliveries, which is all that matters. */
    private void quietly(Request request) {
        try {
            request.send();
        } catch (IOException | ShutdownSignalException e) {
            LOG.debug("The channel of {} is gone", spec.queue(), e);
        }
    }
}
