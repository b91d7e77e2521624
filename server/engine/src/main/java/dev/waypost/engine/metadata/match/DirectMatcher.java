package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Matches the bindings whose key is a routing key of the message. */
final class DirectMatcher implements BindingMatcher {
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
    public void match(MatchContext context) {
        for (String key : context.routingKeys()) {
            context.countSteps(1);
            context.addAll(byKey.getOrDefault(key, Set.of()));
        }
    }
}
