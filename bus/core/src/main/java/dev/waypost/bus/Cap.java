package dev.waypost.bus;

import dev.waypost.bus.internal.input.ArgumentChecks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The names that .NET's CAP uses on RabbitMQ. The prefixes are CAP's {@code TopicNamePrefix} and
 * {@code GroupNamePrefix}; where one is null, the bus's own prefix applies.
 */
public record Cap(
        String exchange,
        String version,
        @Nullable String topicPrefix,
        @Nullable String groupPrefix,
        Duration messageTtl) {
    public static final Cap DEFAULT = new Cap("cap.default.router", "v1", null, null, Duration.ofDays(10));

    public Cap {
        ArgumentChecks.name("exchange", exchange);
        ArgumentChecks.name("version", version);
        if (topicPrefix != null) {
            ArgumentChecks.literal("topic prefix", topicPrefix);
        }
        if (groupPrefix != null) {
            ArgumentChecks.name("group prefix", groupPrefix);
        }
        ArgumentChecks.duration("message TTL", messageTtl, 1);
    }

    public Cap withExchange(String exchange) {
        return new Cap(exchange, version, topicPrefix, groupPrefix, messageTtl);
    }

    public Cap withVersion(String version) {
        return new Cap(exchange, version, topicPrefix, groupPrefix, messageTtl);
    }

    public Cap withTopicPrefix(String topicPrefix) {
        return new Cap(exchange, version, topicPrefix, groupPrefix, messageTtl);
    }

    public Cap withGroupPrefix(String groupPrefix) {
        return new Cap(exchange, version, topicPrefix, groupPrefix, messageTtl);
    }

    public Cap withMessageTtl(Duration messageTtl) {
        return new Cap(exchange, version, topicPrefix, groupPrefix, messageTtl);
    }
}
