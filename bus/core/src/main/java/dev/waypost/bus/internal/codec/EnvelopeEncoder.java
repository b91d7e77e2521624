package dev.waypost.bus.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.BusException;
import dev.waypost.bus.CloudEvents;
import dev.waypost.bus.Message;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.input.TopicPatterns;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns messages into envelopes. It refuses at once what a broker would refuse later, such as an oversized payload. */
public final class EnvelopeEncoder {
    private static final int MAX_HEADER_BYTES = 64 << 10;
    private static final int HEADER_OVERHEAD_BYTES = 6;

    private final WireConvention convention;
    private final SerializerRegistry serializers;
    private final Map<String, CloudEvents> cloudEventsByTopic;
    private final int maxPayloadBytes;
    private final Map<String, String> zoneHeaders;

    public EnvelopeEncoder(
            WireConvention convention,
            SerializerRegistry serializers,
            Map<String, CloudEvents> cloudEventsByTopic,
            int maxPayloadBytes,
            Map<String, String> zoneHeaders) {
        this.convention = convention;
        this.serializers = serializers;
        this.cloudEventsByTopic = cloudEventsByTopic;
        this.maxPayloadBytes = maxPayloadBytes;
        this.zoneHeaders = zoneHeaders;
    }

    public Envelope encode(Message message, String id, @Nullable Envelope request) {
        // A reply to a future goes to an internal topic, so the request's topic decides its format.
        boolean awaited = request != null && WireConvention.isFutureReplyTopic(message.topic());
        String formatTopic = awaited ? convention.topic(requireNonNull(request).topic()) : message.topic();
        var headers = new HashMap<>(message.headers());
        headers.putAll(zoneHeaders);
        headers.put(Headers.EXCHANGE, convention.exchange());
        headers.put(
                Headers.CONTENT_TYPE,
                message.payload() instanceof byte[]
                        ? "application/octet-stream"
                        : serializers.of(formatTopic).contentType());
        EventSchema.of(message.payload().getClass())
                .ifPresent(it -> headers.put(Headers.VERSION, String.valueOf(it.version())));
        if (message.key() != null) {
            headers.put(Headers.ORDER_KEY, message.key());
        }
        if (!message.tags().isEmpty()) {
            headers.put(Headers.TAGS, String.join(",", message.tags()));
        }
        if (message.time() != null) {
            // Rounded up, so as never to be early.
            headers.put(
                    Headers.DELIVER_AT,
                    String.valueOf(message.time().plusNanos(999_999).toEpochMilli()));
            addScope(id, headers);
        }
        if (message.unroutedAllowed()) {
            headers.put(Headers.UNROUTED_ALLOWED, "");
        }
        if (request != null) {
            headers.put(Headers.CORRELATION_ID, ArgumentChecks.name("id of the request", request.id()));
        }
        convention.addHeaders(message, id, request, headers);
        var envelope =
                new Envelope(id, convention.routingKey(message.topic()), headers, body(formatTopic, message.payload()));
        envelope = awaited ? envelope : asCloudEventIfAsked(envelope, message.topic());
        checkSize(message, envelope.headers());
        return envelope;
    }

    private Envelope asCloudEventIfAsked(Envelope plain, String topic) {
        for (var format : cloudEventsByTopic.entrySet()) {
            if (TopicPatterns.overlap(format.getKey(), topic)) {
                try {
                    var event = CloudEventCodec.encode(plain, topic, format.getValue());
                    checkSize(topic, event.body());
                    return event;
                } catch (IOException | RuntimeException e) {
                    throw new BusException("The message for " + topic + " cannot be a CloudEvent", e);
                }
            }
        }
        return plain;
    }

    public Envelope cancellation(String id) {
        var headers = new HashMap<>(Map.of(Headers.CANCELS, ""));
        addScope(ArgumentChecks.name("message id", id), headers);
        return new Envelope(id, "(cancel)", headers, new byte[0]);
    }

    private void addScope(String id, Map<String, String> headers) {
        String prefix = convention.topicPrefix();
        if (prefix != null) {
            ArgumentChecks.name("message id with its prefix", prefix + "." + id);
            headers.put(Headers.SCOPE, prefix);
        }
    }

    private static void checkSize(Message message, Map<String, String> headers) {
        long bytes = 0;
        for (var header : headers.entrySet()) {
            bytes += header.getKey().getBytes(UTF_8).length
                    + header.getValue().getBytes(UTF_8).length
                    + HEADER_OVERHEAD_BYTES;
        }
        if (bytes > MAX_HEADER_BYTES) {
            throw new IllegalArgumentException("The headers for " + message.topic() + " have " + bytes
                    + " bytes, and the limit is " + MAX_HEADER_BYTES);
        }
    }

    public byte[] body(String topic, Object payload) {
        byte[] body;
        try {
            body = payload instanceof byte[] raw
                    ? raw.clone()
                    : serializers.of(topic).serialize(payload);
        } catch (IOException | RuntimeException e) {
            throw new BusException("The payload for " + topic + " cannot be serialized", e);
        }
        checkSize(topic, body);
        return body;
    }

    private void checkSize(String topic, byte[] body) {
        if (body.length > maxPayloadBytes) {
            throw new IllegalArgumentException(
                    "The payload for " + topic + " has " + body.length + " bytes, and the limit is " + maxPayloadBytes);
        }
    }
}
