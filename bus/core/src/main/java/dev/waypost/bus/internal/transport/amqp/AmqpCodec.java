package dev.waypost.bus.internal.transport.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Translates between envelopes and AMQP's messages. */
final class AmqpCodec {
    static final String CONTROL_EXCHANGE = "waypost.control";
    static final String PROBE = "route";
    static final String RECEIPT = "x-receipt";
    static final String ERROR = "x-error";
    static final String DELIVERY_COUNT = "x-delivery-count";

    /** The topic of a copy whose routing key names a queue. */
    static final String TOPIC = "waypost-topic";

    /** The failures so far, where the broker does not count them. */
    static final String FAILURES = "waypost-failures";

    /** The id without the scope that {@code message_id} may begin with. */
    private static final String ID = "waypost-id";

    private static final String CLOUD_EVENT_ID = "cloudEvents_id";
    private static final int PERSISTENT = 2;
    private static final int RETURNS_BEFORE_A_COPY = 2;
    private static final Pattern PER_DELIVERY_HEADERS = Pattern.compile(
            "x-receipt|x-delivery-count|x-error|x-death|x-(first|last)-death-.*|waypost-failures|CC|BCC");

    private AmqpCodec() {}

    static BasicPublish encode(Envelope envelope) {
        String scope = envelope.header(Headers.SCOPE);
        String messageId = scope == null ? envelope.id() : scope + "." + envelope.id();
        if (envelope.has(Headers.CANCELS)) {
            return BasicPublish.control("cancel", Map.of("x-message-id", messageId));
        }
        if (envelope.has(Headers.PROBES)) {
            return probe(envelope);
        }
        String decision = envelope.header(Headers.DECIDES);
        if (decision != null) {
            return BasicPublish.control(decision, Map.of(Headers.PREPARE, envelope.id()));
        }
        var headers = new HashMap<String, Object>(envelope.headers());
        headers.keySet().removeIf(name -> name.startsWith(":"));
        headers.put(ID, envelope.id());
        var properties = new AMQP.BasicProperties.Builder()
                .messageId(messageId)
                .deliveryMode(PERSISTENT)
                .contentType(envelope.header(Headers.CONTENT_TYPE))
                .correlationId(envelope.header(Headers.CORRELATION_ID))
                .headers(headers)
                .build();
        String exchange = envelope.headers().getOrDefault(Headers.EXCHANGE, "");
        return new BasicPublish(
                exchange, envelope.topic(), !envelope.has(Headers.UNROUTED_ALLOWED), properties, envelope.body());
    }

    private static BasicPublish probe(Envelope envelope) {
        var headers = new HashMap<String, Object>();
        headers.put("x-exchange", envelope.headers().getOrDefault(Headers.EXCHANGE, ""));
        headers.put("x-routing-key", envelope.topic());
        Optional.ofNullable(envelope.header(Headers.TAGS)).ifPresent(tags -> headers.put(Headers.TAGS, tags));
        return BasicPublish.control(PROBE, headers);
    }

    static Envelope decode(
            com.rabbitmq.client.Envelope route, AMQP.BasicProperties properties, byte[] body, @Nullable String scope) {
        var headers = new HashMap<String, String>();
        messageHeaders(properties).forEach((name, value) -> {
            if (value != null && !name.startsWith(":")) {
                headers.put(name, text(value));
            }
        });
        if (properties.getContentType() != null) {
            headers.put(Headers.CONTENT_TYPE, properties.getContentType());
        }
        if (properties.getCorrelationId() != null) {
            headers.put(Headers.CORRELATION_ID, properties.getCorrelationId());
        }
        String idFromBus = headers.remove(ID);
        String id = id(properties.getMessageId(), idFromBus, headers.get("cap-msg-id"), scope);
        if (idFromBus != null && !Objects.equals(id, headers.get(CLOUD_EVENT_ID))) {
            // The bus gives a CloudEvent its message's id, so these are another message's attributes, passed on.
            headers.remove(CLOUD_EVENT_ID);
        }
        if (id == null || id.isEmpty()) {
            id = UUID.randomUUID().toString();
            headers.put(Headers.NO_ID, "");
        }
        String copiedTopic = headers.remove(TOPIC);
        boolean isCopy = route.getExchange().isEmpty() || GroupExchange.isDirectExchange(route.getExchange());
        String topic = isCopy && copiedTopic != null ? copiedTopic : route.getRoutingKey();
        return new Envelope(LogSafe.text(id), LogSafe.text(topic), headers, body);
    }

    /** {@code message_id} wins over the headers, since a service that passes headers on sends another message's. */
    private static @Nullable String id(
            @Nullable String messageId, @Nullable String unscoped, @Nullable String capId, @Nullable String scope) {
        if (messageId == null || messageId.isEmpty()) {
            return capId;
        }
        return scope != null && unscoped != null && messageId.equals(scope + "." + unscoped) ? unscoped : messageId;
    }

    /** The properties for a copy of a delivered message, with more headers. */
    static AMQP.BasicProperties copy(AMQP.BasicProperties original, Envelope envelope, Map<String, Object> more) {
        var headers = messageHeaders(original);
        headers.remove(Headers.DELIVER_AT);
        headers.put(TOPIC, envelope.topic());
        headers.putAll(more);
        // The broker would refuse another user's name, and a time to live would cut the wait short.
        return original.builder()
                .headers(headers)
                .userId(null)
                .expiration(null)
                .deliveryMode(PERSISTENT)
                .build();
    }

    /**
     * Whether a RabbitMQ quorum queue has redelivered the message so often that it should be replaced by a copy. Such a
     * queue drops a message at its delivery limit, and counts every channel that closed with the message unacked.
     */
    static boolean isNearDeliveryLimit(AMQP.BasicProperties properties) {
        return properties.getHeaders() != null
                && properties.getHeaders().get(DELIVERY_COUNT) instanceof Number returns
                && returns.longValue() >= RETURNS_BEFORE_A_COPY;
    }

    static boolean hasHeader(AMQP.BasicProperties properties, String name) {
        return properties.getHeaders() != null && properties.getHeaders().get(name) != null;
    }

    /** The header as text, which is empty if there is none. */
    static String header(AMQP.BasicProperties properties, String name) {
        var value =
                properties.getHeaders() == null ? null : properties.getHeaders().get(name);
        return value == null ? "" : text(value);
    }

    private static Map<String, Object> messageHeaders(AMQP.BasicProperties properties) {
        var headers = new HashMap<String, Object>(requireNonNullElse(properties.getHeaders(), Map.of()));
        headers.keySet().removeIf(name -> PER_DELIVERY_HEADERS.matcher(name).matches());
        return headers;
    }

    private static String text(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return new String(bytes, UTF_8);
        }
        if (value instanceof Date timestamp) {
            return timestamp.toInstant().toString();
        }
        if (value instanceof List<?> values) {
            return values.stream().map(AmqpCodec::text).collect(Collectors.joining(","));
        }
        return String.valueOf(value);
    }
}
