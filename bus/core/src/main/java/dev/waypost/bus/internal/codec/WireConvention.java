package dev.waypost.bus.internal.codec;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.Cap;
import dev.waypost.bus.Message;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The names and headers that applications agree on: the bus's own, or CAP's. */
public sealed interface WireConvention {
    /** The start of the topics on which instances get the replies to their futures. */
    String FUTURE_REPLY_PREFIX = "waypost.reply.";

    /** Whether replies on this topic go to a future, rather than to a subscription. */
    static boolean isFutureReplyTopic(String topic) {
        return topic.startsWith(FUTURE_REPLY_PREFIX);
    }

    String exchange();

    @Nullable
    String topicPrefix();

    String queue(String group);

    String newId();

    /** Adds this convention's headers to a message. The request is given if the message is its reply. */
    void addHeaders(Message message, String id, @Nullable Envelope request, Map<String, String> headers);

    Optional<String> replyTopic(Envelope envelope);

    @Nullable
    String correlationId(Envelope envelope);

    default String routingKey(String topic) {
        return ArgumentChecks.name("topic with its prefix", prefixed(topicPrefix(), topic));
    }

    default String topic(String routingKey) {
        String start = prefixed(topicPrefix(), "");
        return routingKey.startsWith(start) ? routingKey.substring(start.length()) : routingKey;
    }

    private static String prefixed(@Nullable String prefix, String name) {
        return prefix == null ? name : prefix + "." + name;
    }

    private static Optional<String> nonBlank(@Nullable String header) {
        return Optional.ofNullable(header).filter(value -> !value.isBlank());
    }

    static WireConvention of(@Nullable String prefix, @Nullable Cap cap) {
        return cap == null ? new Standard(prefix) : new CapCompatible(prefix, cap);
    }

    record Standard(@Nullable String topicPrefix) implements WireConvention {
        @Override
        public String exchange() {
            return "waypost.bus";
        }

        @Override
        public String queue(String group) {
            return prefixed(topicPrefix, group);
        }

        @Override
        public String newId() {
            return UUID.randomUUID().toString();
        }

        @Override
        public void addHeaders(Message message, String id, @Nullable Envelope request, Map<String, String> headers) {
            nonBlank(message.replyTopic()).ifPresent(topic -> headers.put(Headers.REPLY_TOPIC, topic));
        }

        @Override
        public Optional<String> replyTopic(Envelope envelope) {
            return nonBlank(envelope.header(Headers.REPLY_TOPIC));
        }

        @Override
        public @Nullable String correlationId(Envelope envelope) {
            return envelope.header(Headers.CORRELATION_ID);
        }
    }

    record CapCompatible(@Nullable String prefix, Cap cap) implements WireConvention {
        private static final DateTimeFormatter SENT_TIME =
                DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss", Locale.ROOT);
        private static final SecureRandom IDS = new SecureRandom();

        @Override
        public String exchange() {
            return cap.version().equals("v1") ? cap.exchange() : cap.exchange() + "." + cap.version();
        }

        @Override
        public @Nullable String topicPrefix() {
            return cap.topicPrefix() != null ? cap.topicPrefix() : prefix;
        }

        @Override
        public String queue(String group) {
            return prefixed(cap.groupPrefix() != null ? cap.groupPrefix() : prefix, group) + "." + cap.version();
        }

        @Override
        public String newId() {
            return String.valueOf(IDS.nextLong() >>> 1);
        }

        @Override
        public void addHeaders(Message message, String id, @Nullable Envelope request, Map<String, String> headers) {
            if (!id.matches("-?[0-9]{1,19}") || new java.math.BigInteger(id).bitLength() > 63) {
                throw new IllegalArgumentException(
                        "For CAP, a message id is a decimal 64-bit number, not '" + id + "'");
            }
            var time = requireNonNullElse(message.time(), Instant.now());
            headers.put("cap-msg-id", id);
            headers.put("cap-msg-name", routingKey(message.topic()));
            headers.put("cap-msg-type", message.payload().getClass().getSimpleName());
            headers.put("cap-senttime", SENT_TIME.format(time.atZone(ZoneId.systemDefault())));
            headers.put("cap-corr-id", request == null ? id : request.id());
            headers.put("cap-corr-seq", String.valueOf(request == null ? 0 : sequence(request) + 1));
            nonBlank(message.replyTopic()).ifPresent(topic -> headers.put("cap-callback-name", topic));
        }

        private static int sequence(Envelope request) {
            String sequence = request.headers().getOrDefault("cap-corr-seq", "");
            return sequence.matches("[0-9]{1,9}") ? Integer.parseInt(sequence) : 0;
        }

        @Override
        public Optional<String> replyTopic(Envelope envelope) {
            return nonBlank(envelope.header("cap-callback-name"));
        }

        /** CAP sets the correlation id of a message that is no reply to the message's own id. */
        @Override
        public @Nullable String correlationId(Envelope envelope) {
            return nonBlank(envelope.header("cap-corr-id"))
                    .filter(id -> !id.equals(envelope.id()))
                    .orElse(null);
        }
    }
}
