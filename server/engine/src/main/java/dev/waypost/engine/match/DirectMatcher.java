package dev.waypost.engine.match;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Matches the bindings whose key is a routing key of the message. */
final class DirectMatcher implements Matcher {
    private static final int KEY_BYTES = 250;

    private final Map<String, Set<Binding>> byKey = new HashMap<>();

    @Override
    public long memoryBytes(Binding binding) {
        return KEY_BYTES;
    }

    @Override
    public void add(Binding binding) {
        byKey.computeIfAbsent(binding.key(), key -> new LinkedHashSet<>()).add(binding);
    }

    @Override
    public void remove(Binding binding) {
        byKey.computeIfPresent(binding.key(), (key, bound) -> bound.remove(binding) && bound.isEmpty() ? null : bound);
    }

    @Override
    public void match(Matching matching) {
        for (String key : matching.routingKeys()) {
            matching.count(1);
            matching.addAll(byKey.getOrDefault(key, Set.of()));
        }
    }
}
