package dev.waypost.bus;

import dev.waypost.bus.internal.input.ArgumentChecks;
import java.net.URI;
import java.util.List;

/**
 * How messages are published as CloudEvents 1.0. Reading them needs no setting.
 *
 * @param source the events' {@code source}, such as {@code /shop/orders}
 * @param topics the patterns of the topics that it applies to
 */
public record CloudEvents(Mode mode, URI source, List<String> topics) {
    /** Followed by an attribute's name, this is the header that holds the attribute, in both modes. */
    public static final String HEADER_PREFIX = "cloudEvents_";

    public enum Mode {
        /** The attributes are headers and the body is the payload, so a subscriber need not know CloudEvents. */
        BINARY,
        /** The body is one JSON object with the attributes and the payload. */
        STRUCTURED
    }

    public CloudEvents {
        ArgumentChecks.name("source of CloudEvents", source.toString());
        topics = topics.stream().map(ArgumentChecks::pattern).toList();
        if (topics.isEmpty()) {
            throw new IllegalArgumentException("CloudEvents are set for no topic");
        }
    }

    public static CloudEvents binary(String source) {
        return new CloudEvents(Mode.BINARY, URI.create(source), List.of("#"));
    }

    public static CloudEvents structured(String source) {
        return new CloudEvents(Mode.STRUCTURED, URI.create(source), List.of("#"));
    }

    /** Applies the format to these topics only. */
    public CloudEvents on(String... topics) {
        return new CloudEvents(mode, source, List.of(topics));
    }
}
