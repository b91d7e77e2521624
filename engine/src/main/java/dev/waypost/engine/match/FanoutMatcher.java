package dev.waypost.engine.match;

import java.util.LinkedHashSet;
import java.util.Set;

/** Matches every binding. */
final class FanoutMatcher implements Matcher {
    private final Set<Binding> bindings = new LinkedHashSet<>();

    @Override
    public void add(Binding binding) {
        bindings.add(binding);
    }

    @Override
    public void remove(Binding binding) {
        bindings.remove(binding);
    }

    @Override
    public void match(Matching matching) {
        matching.addAll(bindings);
    }
}
