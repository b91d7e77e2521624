package dev.waypost.bus.internal.amqp;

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
        Link consuming,
        Sender inspector,
        Sender messages,
        String name,
        @Nullable String idScope) implements DeadQueue {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private interface Request<T> {
        T send() throws IOException, TimeoutException;
    }

    @Override
    public OptionalLong size() throws IOException {
        return ask(() -> consuming.queueSize(name));
    }

    @Override
    public Reader read() throws IOException {
        return ask(() -> new OpenReader(inspector.link().openChannel()));
    }

    @Override
    public void resend(Envelope envelope, String queue) throws IOException {
        var copy = Wire.write(envelope.with(Wire.TOPIC, envelope.topic()));
        sendTo(queue, copy.properties(), copy.body());
    }

    private void sendTo(String queue, AMQP.BasicProperties properties, byte[] body) throws IOException {
        String exchange = ask(() -> {
            try (var channel = consuming.openChannel()) {
                return DirectExchange.beside(name).bind(channel, queue);
            }
        });
        send(messages, new Publication(exchange, queue, true, properties, body));
    }

    private static void send(Sender sender, Publication publication) throws IOException {
        var outcome = sender.send(publication, Deadline.in(PATIENCE));
        if (!outcome.isSent()) {
            throw new IOException(outcome.reason());
        }
    }

    private static <T> T ask(Request<T> request) throws IOException {
        try {
            return request.send();
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw new IOException(Link.reason(e), e);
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
                var got = ask(() -> Optional.ofNullable(channel.basicGet(name, false)));
                if (got.isEmpty()) {
                    return null;
                }
                var letter = new TakenLetter(channel, got.get());
                if (inspector.link().status().waypost()
                        || !Wire.isWornByReturns(got.get().getProps())) {
                    return letter;
                }
                letter.copyTo(name, Map.of(Wire.ERROR, letter.error()));
            }
        }

        @Override
        public boolean hasShownAll() throws IOException {
            return ask(() -> channel.messageCount(name)) == 0;
        }

        /** The broker's answer shows that the acks have taken effect, and that the other letters are requeued. */
        @Override
        public void close() throws IOException {
            ask(() -> {
                try (channel) {
                    return channel.messageCount(name);
                }
            });
        }
    }

    private final class TakenLetter implements Letter {
        private final Channel channel;
        private final GetResponse got;
        private final Envelope envelope;

        TakenLetter(Channel channel, GetResponse got) {
            this.channel = channel;
            this.got = got;
            this.envelope = Wire.read(got.getEnvelope(), got.getProps(), got.getBody(), idScope)
                    .with(Headers.BROKER_GROUP, consuming.brokerGroup());
        }

        @Override
        public Envelope envelope() {
            return envelope;
        }

        @Override
        public String error() {
            return Wire.header(got.getProps(), Wire.ERROR);
        }

        @Override
        public Optional<String> origin() {
            var headers = got.getProps().getHeaders();
            return headers != null
                            && headers.get("x-death") instanceof List<?> deaths
                            && !deaths.isEmpty()
                            && deaths.get(0) instanceof Map<?, ?> latest
                    ? Optional.ofNullable(latest.get("queue")).map(Object::toString)
                    : Optional.empty();
        }

        @Override
        public void retry(String queue) throws IOException {
            String receipt = Wire.header(got.getProps(), Wire.RECEIPT);
            if (!receipt.isEmpty() && origin().equals(Optional.of(queue))) {
                send(inspector, Publication.control("redrive", Map.of(Wire.RECEIPT, receipt)));
                // This fails if the receipt was stale, in which case the broker has confirmed and done nothing.
                discard();
            } else {
                copyTo(queue, Map.of());
            }
        }

        void copyTo(String queue, Map<String, Object> headers) throws IOException {
            sendTo(queue, Wire.copy(got.getProps(), envelope, headers), got.getBody());
            discard();
        }

        @Override
        public void discard() throws IOException {
            ask(() -> {
                channel.basicAck(got.getEnvelope().getDeliveryTag(), false);
                return channel;
            });
        }
    }
}
