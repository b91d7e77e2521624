package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A channel in confirm mode. It publishes one batch at a time, and collects each message's ack, nack or return. */
final class ConfirmChannel {
    private final Channel channel;
    private final Set<String> declared = new HashSet<>(Set.of("", AmqpCodec.CONTROL_EXCHANGE));
    private volatile Batch batch = Batch.NONE;

    ConfirmChannel(Channel channel) throws IOException {
        this.channel = channel;
        channel.confirmSelect();
        channel.addReturnListener(returned -> batch.returned(returned));
        channel.addConfirmListener(
                (tag, multiple) -> batch.answered(tag, multiple, true),
                (tag, multiple) -> batch.answered(tag, multiple, false));
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    void close() throws IOException {
        channel.abort();
    }

    @SuppressWarnings("try") // The write batch is only there to be closed.
    void write(Batch next, BrokerStatus broker) throws IOException {
        batch = next;
        for (var it : next.publishes) {
            if (!it.isCopy() && declared.add(it.exchange())) {
                channel.exchangeDeclare(it.exchange(), BuiltinExchangeType.TOPIC, true);
            }
        }
        try (var unused = new WriteBatch()) {
            for (int index = 0; index < next.publishes.size(); index++) {
                var it = next.publishes.get(index);
                var unsupported = it.requiredFeature().flatMap(broker::whyUnsupported);
                if (unsupported.isPresent()) {
                    next.refuse(index, unsupported.get());
                } else {
                    next.expect(channel.getNextPublishSeqNo(), index);
                    channel.basicPublish(it.exchange(), it.routingKey(), it.mandatory(), it.properties(), it.body());
                }
            }
        }
    }

    void awaitConfirms(Deadline deadline) throws InterruptedException, TimeoutException {
        channel.waitForConfirms(Math.max(1, deadline.left().toMillis()));
        batch = Batch.NONE;
    }

    /** The confirms and returns for one batch, which arrive on the connection's thread. */
    static final class Batch {
        static final Batch NONE = new Batch(List.of());

        private final List<BasicPublish> publishes;
        private final NavigableMap<Long, Integer> unanswered = new TreeMap<>();
        private final Map<Integer, SendOutcome> answers = new HashMap<>();
        private final Set<Identity> returned = new HashSet<>();

        /**
         * Matches a return, which has no sequence number, to its publish. Messages with equal fields are routed alike.
         */
        private record Identity(
                String exchange,
                String routingKey,
                @Nullable String id,
                String tags) {
            Identity(String exchange, String routingKey, AMQP.BasicProperties properties) {
                this(exchange, routingKey, properties.getMessageId(), AmqpCodec.header(properties, Headers.TAGS));
            }
        }

        Batch(List<BasicPublish> publishes) {
            this.publishes = publishes;
        }

        List<SendOutcome> outcomes(IntFunction<SendOutcome> otherwise) {
            Map<Integer, SendOutcome> known;
            synchronized (this) {
                known = new HashMap<>(answers);
            }
            return IntStream.range(0, publishes.size())
                    .mapToObj(index -> known.computeIfAbsent(index, otherwise::apply))
                    .toList();
        }

        private synchronized void expect(long tag, int index) {
            unanswered.put(tag, index);
        }

        private synchronized void refuse(int index, String reason) {
            answers.put(index, SendOutcome.refused(reason));
        }

        private synchronized void returned(Return message) {
            returned.add(new Identity(message.getExchange(), message.getRoutingKey(), message.getProperties()));
        }

        /** The broker returns a message before it confirms it. */
        private synchronized void answered(long tag, boolean multiple, boolean accepted) {
            var answered = unanswered.subMap(multiple ? 0 : tag, true, tag, true);
            for (int index : answered.values()) {
                var publish = publishes.get(index);
                answers.put(index, accepted ? routing(publish) : rejection(publish));
            }
            answered.clear();
        }

        private static SendOutcome rejection(BasicPublish it) {
            return it.isProbe()
                    ? SendOutcome.UNROUTED
                    : SendOutcome.refused("The broker did not accept the message; a queue may be full");
        }

        private SendOutcome routing(BasicPublish it) {
            return it.mandatory() && returned.contains(new Identity(it.exchange(), it.routingKey(), it.properties()))
                    ? SendOutcome.UNROUTED
                    : SendOutcome.SENT;
        }
    }
}
