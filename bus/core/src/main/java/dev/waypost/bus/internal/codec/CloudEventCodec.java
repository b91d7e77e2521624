package dev.waypost.bus.internal.codec;

import static dev.waypost.bus.CloudEvents.HEADER_PREFIX;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.CloudEvents;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.json.Serializer;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Translates between plain envelopes and CloudEvents, in binary mode and in the structured JSON format. */
final class CloudEventCodec {
    private static final String OLDER_PREFIX = "cloudEvents:";
    private static final String MEDIA_TYPES = "application/cloudevents";
    private static final String STRUCTURED = MEDIA_TYPES + "+json";
    private static final String DATA = "data";
    private static final String DATA_BASE64 = "data_base64";
    private static final String DATA_CONTENT_TYPE = "datacontenttype";
    private static final List<String> REQUIRED = List.of("specversion", "id", "source", "type");
    private static final Pattern NAME = Pattern.compile("[a-z0-9]+");

    /** The extension attributes that repeat a header of the bus. */
    private static final Map<String, String> HEADER_BY_EXTENSION =
            Map.of("dataversion", Headers.VERSION, "traceparent", "traceparent", "tracestate", "tracestate");

    /** A holder, so that a bus without structured events builds no second mapper. */
    private static final class Json {
        static final Serializer EXACT = Serializer.exactJson();
    }

    private CloudEventCodec() {}

    static Envelope encode(Envelope plain, String topic, CloudEvents format) throws IOException {
        var headers = new HashMap<>(plain.headers());
        var attributes = takeAttributes(headers);
        attributes.keySet().forEach(CloudEventCodec::checkName);
        attributes.put("specversion", "1.0");
        attributes.put("id", plain.id());
        attributes.putIfAbsent("source", format.source().toString());
        attributes.putIfAbsent("type", topic);
        attributes.compute("time", (name, given) -> (given == null ? Instant.now() : time(given)).toString());
        HEADER_BY_EXTENSION.forEach((name, header) -> attributes.compute(name, (same, old) -> headers.get(header)));
        attributes.compute("partitionkey", (name, given) -> headers.getOrDefault(Headers.ORDER_KEY, given));
        Optional.ofNullable(attributes.remove(DATA_CONTENT_TYPE))
                .ifPresent(given -> headers.put(Headers.CONTENT_TYPE, ArgumentChecks.name(DATA_CONTENT_TYPE, given)));
        missingAttribute(attributes).ifPresent(name -> {
            throw new IllegalArgumentException("The attribute '" + name + "' is empty");
        });
        if (format.mode() == CloudEvents.Mode.BINARY) {
            attributes.forEach((name, value) -> headers.put(HEADER_PREFIX + name, value));
            return new Envelope(plain.id(), plain.topic(), headers, plain.body());
        }
        String contentType = headers.put(Headers.CONTENT_TYPE, STRUCTURED + "; charset=utf-8");
        var event = new LinkedHashMap<String, @Nullable Object>(attributes);
        event.put(DATA_CONTENT_TYPE, contentType);
        if (isJson(contentType)) {
            event.put(DATA, Json.EXACT.deserialize(plain.body(), Object.class));
        } else {
            event.put(DATA_BASE64, Base64.getEncoder().encodeToString(plain.body()));
        }
        return new Envelope(plain.id(), plain.topic(), headers, Json.EXACT.serialize(event));
    }

    private static void checkName(String name) {
        if (!NAME.matcher(name).matches() || name.equals(DATA)) {
            throw new IllegalArgumentException(
                    "An attribute's name has lower-case letters and digits and is not 'data', unlike '" + name + "'");
        }
    }

    private static Instant time(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "The attribute 'time' must be like 2026-01-31T12:00:00Z, not '" + text + "'", e);
        }
    }

    static boolean isStructured(Envelope envelope) {
        return SerializerRegistry.mediaType(envelope.header(Headers.CONTENT_TYPE))
                .startsWith(MEDIA_TYPES);
    }

    /** Gives a binary-mode event its own id, and normalises its attribute headers. Other messages stay as they are. */
    static Envelope decodeBinary(Envelope envelope) {
        if (!envelope.has(HEADER_PREFIX + "id") && !envelope.has(OLDER_PREFIX + "id")) {
            return envelope;
        }
        var headers = new HashMap<>(envelope.headers());
        var attributes = takeAttributes(headers);
        return missingAttribute(attributes).isPresent()
                ? envelope
                : toEnvelope(envelope.topic(), headers, attributes, envelope.body());
    }

    /** Unwraps a structured event: its attributes become headers, and its data the body. */
    static Envelope decodeStructured(Envelope envelope) throws IOException {
        var headers = new HashMap<>(envelope.headers());
        String format = SerializerRegistry.mediaType(headers.get(Headers.CONTENT_TYPE));
        if (!format.equals(STRUCTURED)) {
            throw new IOException("The format " + format + " needs a serializer with that content type");
        }
        if (!(Json.EXACT.deserialize(envelope.body(), Object.class) instanceof Map<?, ?> event)) {
            throw new IOException("It is no JSON object");
        }
        takeAttributes(headers);
        var attributes = new HashMap<String, String>();
        event.forEach((name, value) -> {
            if (value != null && !name.equals(DATA) && !name.equals(DATA_BASE64)) {
                attributes.put(name.toString(), value.toString());
            }
        });
        var missing = missingAttribute(attributes);
        if (missing.isPresent()) {
            throw new IOException("It lacks the attribute '" + missing.get() + "'");
        }
        String contentType = Objects.requireNonNullElse(attributes.remove(DATA_CONTENT_TYPE), "application/json");
        headers.put(Headers.CONTENT_TYPE, contentType);
        return toEnvelope(envelope.topic(), headers, attributes, data(event, contentType));
    }

    private static byte[] data(Map<?, ?> event, String contentType) throws IOException {
        Object data = event.get(DATA);
        Object encoded = event.get(DATA_BASE64);
        if (data == null) {
            return encoded == null ? new byte[0] : Base64.getDecoder().decode(encoded.toString());
        }
        if (encoded != null) {
            throw new IOException("It has both data and data_base64");
        }
        return !isJson(contentType) && data instanceof String text ? text.getBytes(UTF_8) : Json.EXACT.serialize(data);
    }

    private static Envelope toEnvelope(
            String topic, Map<String, String> headers, Map<String, String> attributes, byte[] data) {
        attributes.forEach((name, value) -> {
            headers.put(HEADER_PREFIX + name, value);
            if (HEADER_BY_EXTENSION.containsKey(name)) {
                headers.putIfAbsent(HEADER_BY_EXTENSION.get(name), value);
            }
        });
        headers.remove(Headers.NO_ID);
        headers.put(Headers.SOURCE, requireNonNull(attributes.get("source")));
        return new Envelope(LogSafe.text(requireNonNull(attributes.get("id"))), topic, headers, data);
    }

    private static Map<String, String> takeAttributes(Map<String, String> headers) {
        var attributes = new TreeMap<String, String>();
        for (String name : List.copyOf(headers.keySet())) {
            if (name.startsWith(HEADER_PREFIX) || name.startsWith(OLDER_PREFIX)) {
                attributes.put(name.substring(HEADER_PREFIX.length()), headers.remove(name));
            }
        }
        return attributes;
    }

    private static Optional<String> missingAttribute(Map<String, String> attributes) {
        return REQUIRED.stream()
                .filter(name -> attributes.getOrDefault(name, "").isEmpty())
                .findFirst();
    }

    private static boolean isJson(@Nullable String contentType) {
        String type = SerializerRegistry.mediaType(contentType);
        return type.endsWith("/json") || type.endsWith("+json");
    }
}
