package dev.waypost.engine.match;

import java.util.function.Predicate;

/**
 * Finds the bindings of one exchange that match a message. A binding is added at most once, and removed only if it was
 * added.
 */
public interface Matcher {
    /** Refuses a binding that this type of exchange could not use. */
    default void check(Binding binding) {}

    /** The most heap that this matcher takes for the binding, beyond the binding itself. */
    long memoryBytes(Binding binding);

    void add(Binding binding);

    void remove(Binding binding);

    /** Adds the bindings that the message matches. */
    void match(Matching matching);

    /** As if the exchange had only the eligible bindings. Nothing must have matched yet. */
    default void matchAmong(Predicate<Binding> eligible, Matching matching) {
        match(matching);
        matching.matches().removeIf(eligible.negate());
    }
}
