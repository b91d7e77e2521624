package dev.waypost.bus.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.BusException;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.json.Serializer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns envelopes into payloads, whatever their format and version. */
public record EnvelopeDecoder(WireConvention convention, SerializerRegistry serializers) {
    private static final Pattern VERSION = Pattern.compile("[1-9][0-9]{0,8}");

    /** The message as a handler sees it. A serializer with a structured event's content type gets the whole event. */
    public Envelope unwrap(Envelope envelope) {
        if (!CloudEventCodec.isStructured(envelope)) {
            return CloudEventCodec.decodeBinary(envelope);
        }
        try {
            return byContentType(envelope).isPresent() ? envelope : CloudEventCodec.decodeStructured(envelope);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new BusException("The CloudEvent cannot be read", e);
        }
    }

    public static int version(Envelope envelope) {
        String version = envelope.header(Headers.VERSION);
        if (version == null) {
            return 1;
        }
        if (!VERSION.matcher(version).matches()) {
            throw new BusException("The message's version is no positive whole number");
        }
        return Integer.parseInt(version);
    }

    public Object payload(Envelope unwrapped, Type type) {
        var conversion = EventSchema.conversionFrom(type, version(unwrapped));
        return conversion.convert().apply(deserialize(unwrapped, conversion.written()));
    }

    /** Reads the body as exactly this type, with no conversion between versions. */
    public Object deserialize(Envelope unwrapped, Type type) {
        if (type.equals(byte[].class)) {
            return unwrapped.body().clone();
        }
        var serializer = byContentType(unwrapped);
        if (serializer.isEmpty() && type.equals(String.class) && isTextEvent(unwrapped)) {
            return new String(unwrapped.body(), UTF_8);
        }
        try {
            var chosen = serializer.orElseGet(() -> serializers.of(convention.topic(unwrapped.topic())));
            return requireNonNull(chosen.deserialize(unwrapped.body(), type), "it is null");
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new BusException("The payload cannot be read as " + type.getTypeName(), e);
        }
    }

    private Optional<Serializer> byContentType(Envelope envelope) {
        return serializers.of(convention.topic(envelope.topic()), envelope.header(Headers.CONTENT_TYPE));
    }

    /** A CloudEvent's content type can be trusted. */
    private static boolean isTextEvent(Envelope unwrapped) {
        String type = SerializerRegistry.mediaType(unwrapped.header(Headers.CONTENT_TYPE));
        return unwrapped.has(Headers.SOURCE)
                && !type.endsWith("json")
                && (type.startsWith("text/") || type.endsWith("xml"));
    }
}
