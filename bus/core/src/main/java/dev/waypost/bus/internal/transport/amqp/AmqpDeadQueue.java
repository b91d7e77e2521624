package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a dead queue with {@code basic.get}, as AMQP cannot browse. It connects as an inspector, to which Waypost shows
 * every dead letter of a key and not only the first.
 */
record AmqpDeadQueue(
        BrokerConnection consuming,
        ConfirmingSender inspector,
        ConfirmingSender messages,
        String name,
        @Nullable String idScope)
        implements DeadQueue {
    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(10);

    private interface Request<T> {
        T send() throws IOException, TimeoutException;
    }

    @Override
    public OptionalLong size() throws IOException {
        return call(() -> consuming.queueSize(name));
    }

    @Override
    public Reader read() throws IOException {
        return call(() -> new OpenReader(inspector.connection().openChannel()));
    }

    @Override
    public void resend(Envelope envelope, String queue) throws IOException {
        var copy = AmqpCodec.encode(envelope.with(AmqpCodec.TOPIC, envelope.topic()));
        sendTo(queue, copy.properties(), copy.body());
    }

    private void sendTo(String queue, AMQP.BasicProperties properties, byte[] body) throws IOException {
        String exchange = call(() -> {
            try (var channel = consuming.openChannel()) {
                return GroupExchange.forDeadQueue(name).bind(channel, queue);
            }
        });
        send(messages, new BasicPublish(exchange, queue, true, properties, body));
    }

    private static void send(ConfirmingSender sender, BasicPublish publish) throws IOException {
        var outcome = sender.send(publish, Deadline.in(CONFIRM_TIMEOUT));
        if (!outcome.isSent()) {
            throw new IOException(outcome.reason());
        }
    }

    private static <T> T call(Request<T> request) throws IOException {
        try {
            return request.send();
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw new IOException(BrokerConnection.reason(e), e);
        }
    }

    private final class OpenReader implements Reader {
        private final Channel channel;

        OpenReader(Channel channel) {
            this.channel = channel;
        }

        @Override
        public @Nullable Letter next() throws IOException {
            while (true) {
                var got = call(() -> Optional.ofNullable(channel.basicGet(name, false)));
                if (got.isEmpty()) {
                    return null;
                }
                var letter = new UnackedLetter(channel, got.get());
                if (inspector.connection().status().waypost()
                        || !AmqpCodec.isNearDeliveryLimit(got.get().getProps())) {
                    return letter;
                }
                letter.copyTo(name, Map.of(AmqpCodec.ERROR, letter.error()));
            }
        }

        @Override
        public boolean hasShownAll() throws IOException {
            return call(() -> channel.messageCount(name)) == 0;
        }

        /** The broker's answer shows that the acks have taken effect, and that the other letters are requeued. */
        @Override
        public void close() throws IOException {
            call(() -> {
                try (channel) {
                    return channel.messageCount(name);
                }
            });
        }
    }

    private final class UnackedLetter implements Letter {
        private final Channel channel;
        private final GetResponse response;
        private final Envelope envelope;

        UnackedLetter(Channel channel, GetResponse response) {
            this.channel = channel;
            this.response = response;
            this.envelope = AmqpCodec.decode(response.getEnvelope(), response.getProps(), response.getBody(), idScope)
                    .with(Headers.BROKER_GROUP, consuming.brokerGroup());
        }

        @Override
        public Envelope envelope() {
            return envelope;
        }

        @Override
        public String error() {
            return AmqpCodec.header(response.getProps(), AmqpCodec.ERROR);
        }

        @Override
        public Optional<String> origin() {
            var headers = response.getProps().getHeaders();
            return headers != null
                            && headers.get("x-death") instanceof List<?> deaths
                            && !deaths.isEmpty()
                            && deaths.get(0) instanceof Map<?, ?> latest
                    ? Optional.ofNullable(latest.get("queue")).map(Object::toString)
                    : Optional.empty();
        }

        @Override
        public void retry(String queue) throws IOException {
            String receipt = AmqpCodec.header(response.getProps(), AmqpCodec.RECEIPT);
            if (!receipt.isEmpty() && origin().equals(Optional.of(queue))) {
                send(inspector, BasicPublish.control("redrive", Map.of(AmqpCodec.RECEIPT, receipt)));
                // This fails if the receipt was stale, in which case the broker has confirmed and done nothing.
                discard();
            } else {
                copyTo(queue, Map.of());
            }
        }

        void copyTo(String queue, Map<String, Object> headers) throws IOException {
            sendTo(queue, AmqpCodec.copy(response.getProps(), envelope, headers), response.getBody());
            discard();
        }

        @Override
        public void discard() throws IOException {
            call(() -> {
                channel.basicAck(response.getEnvelope().getDeliveryTag(), false);
                return channel;
            });
        }
    }
}
