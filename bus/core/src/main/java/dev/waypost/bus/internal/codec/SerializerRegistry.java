package dev.waypost.bus.internal.codec;

import dev.waypost.bus.internal.input.TopicPatterns;
import dev.waypost.bus.json.Serializer;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a serializer: by the topic to write, and by the content type and then the topic to read. */
public record SerializerRegistry(Serializer standard, Map<String, Serializer> byTopic, List<Serializer> forReading) {
    /** The first pattern that matches counts. */
    Serializer of(String topic) {
        for (var entry : byTopic.entrySet()) {
            if (TopicPatterns.overlap(entry.getKey(), topic)) {
                return entry.getValue();
            }
        }
        return standard;
    }

    /**
     * The serializer for a content type. Empty if there is none: other publishers often state no type, or a wrong one.
     */
    Optional<Serializer> of(String topic, @Nullable String contentType) {
        String wanted = mediaType(contentType);
        var own = of(topic);
        return mediaType(own.contentType()).equals(wanted)
                ? Optional.of(own)
                : Stream.of(forReading, List.of(standard), byTopic.values())
                        .flatMap(Collection::stream)
                        .filter(it -> mediaType(it.contentType()).equals(wanted))
                        .findFirst();
    }

    /** A content type without its parameters, in lower case. Empty for null. */
    static String mediaType(@Nullable String contentType) {
        if (contentType == null) {
            return "";
        }
        int end = contentType.indexOf(';');
        return (end < 0 ? contentType : contentType.substring(0, end)).strip().toLowerCase(Locale.ROOT);
    }
}
