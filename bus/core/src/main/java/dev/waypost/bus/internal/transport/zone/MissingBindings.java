package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SubscriberBinding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The bindings that subscribers have on other broker groups, but not on this one. */
final class MissingBindings {
    private static final int MAX_REMEMBERED = 100_000;

    private final Set<SubscriberBinding> missing;
    private final Map<List<String>, Optional<String>> answers = new ConcurrentHashMap<>();

    MissingBindings(Set<SubscriberBinding> missing) {
        this.missing = missing;
    }

    /**
     * A subscriber that consumes one zone counts only on that zone's groups, and for messages published in that zone.
     */
    Optional<String> queueThatMisses(Envelope envelope, String groupZone) {
        if (missing.isEmpty()) {
            return Optional.empty();
        }
        if (answers.size() > MAX_REMEMBERED) {
            answers.clear();
        }
        String publisherZone = envelope.headers().getOrDefault(Headers.ZONE, "");
        var zones = List.of("", groupZone, publisherZone);
        return answers.computeIfAbsent(
                List.of(envelope.headers().getOrDefault(Headers.EXCHANGE, ""), envelope.topic(), publisherZone),
                question -> missing.stream()
                        .filter(it -> zones.contains(it.zone()) && it.binding().matches(envelope))
                        .map(SubscriberBinding::queue)
                        .findFirst());
    }

    List<String> queues(String groupZone) {
        return missing.stream()
                .filter(it -> it.zone().isEmpty() || it.zone().equals(groupZone))
                .map(SubscriberBinding::queue)
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MissingBindings missingBindings && missing.equals(missingBindings.missing);
    }

    @Override
    public int hashCode() {
        return missing.hashCode();
    }
}
