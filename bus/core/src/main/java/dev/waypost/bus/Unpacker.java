package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.json.Serializer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns envelopes into payloads, whatever their format and version. */
record Unpacker(Convention convention, Serializers serializers) {
    private static final Pattern VERSION = Pattern.compile("[1-9][0-9]{0,8}");

    /** The message as a handler sees it. A serializer with a structured event's content type gets the whole event. */
    Envelope open(Envelope envelope) {
        if (!CloudEventCodec.isStructured(envelope)) {
            return CloudEventCodec.decodeBinary(envelope);
        }
        try {
            return byContentType(envelope).isPresent() ? envelope : CloudEventCodec.decodeStructured(envelope);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new BusException("The CloudEvent cannot be read", e);
        }
    }

    static int version(Envelope envelope) {
        String version = envelope.header(Headers.VERSION);
        if (version == null) {
            return 1;
        }
        if (!VERSION.matcher(version).matches()) {
            throw new BusException("The message's version is no positive whole number");
        }
        return Integer.parseInt(version);
    }

    Object payload(Envelope opened, Type type) {
        var conversion = EventSchema.reading(type, version(opened));
        return conversion.convert().apply(asWritten(opened, conversion.written()));
    }

    /** Reads the body as exactly this type, with no conversion between versions. */
    Object asWritten(Envelope opened, Type type) {
        if (type.equals(byte[].class)) {
            return opened.body().clone();
        }
        var serializer = byContentType(opened);
        if (serializer.isEmpty() && type.equals(String.class) && isTextEvent(opened)) {
            return new String(opened.body(), UTF_8);
        }
        try {
            var chosen = serializer.orElseGet(() -> serializers.of(convention.topic(opened.topic())));
            return requireNonNull(chosen.deserialize(opened.body(), type), "it is null");
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new BusException("The payload cannot be read as " + type.getTypeName(), e);
        }
    }

    private Optional<Serializer> byContentType(Envelope envelope) {
        return serializers.of(convention.topic(envelope.topic()), envelope.header(Headers.CONTENT_TYPE));
    }

    /** A CloudEvent's content type can be trusted. */
    private static boolean isTextEvent(Envelope opened) {
        String type = Serializers.mediaType(opened.header(Headers.CONTENT_TYPE));
        return opened.has(Headers.SOURCE)
                && !type.endsWith("json")
                && (type.startsWith("text/") || type.endsWith("xml"));
    }
}
