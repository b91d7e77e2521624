package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import java.util.LinkedHashSet;
import java.util.Set;

/** Matches every binding. */
final class FanoutMatcher implements BindingMatcher {
    private static final int ENTRY_BYTES = 50;

    private final Set<Binding> bindings = new LinkedHashSet<>();

    @Override
    public long memoryBytes(Binding binding) {
        return ENTRY_BYTES;
    }

    @Override
    public void add(Binding binding) {
        bindings.add(binding);
    }

    @Override
    public void remove(Binding binding) {
        bindings.remove(binding);
    }

    @Override
    public void match(MatchContext context) {
        context.addAll(bindings);
    }
}
