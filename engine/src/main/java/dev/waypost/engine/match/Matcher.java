package dev.waypost.engine.match;

import dev.waypost.engine.message.Message;
import java.util.List;
import java.util.function.Predicate;

/** The bindings of one exchange. A binding is added at most once, and removed only if it was added. */
public interface Matcher {
    /** Refuses a binding that this type of exchange could not use. */
    default void check(Binding binding) {}

    void add(Binding binding);

    void remove(Binding binding);

    /** Adds the bindings that the message matches, some perhaps twice. */
    void match(Message message, List<Binding> matches);

    /** As if the exchange had only the eligible bindings. The list must be empty. */
    default void matchAmong(Predicate<Binding> eligible, Message message, List<Binding> matches) {
        match(message, matches);
        matches.removeIf(eligible.negate());
    }
}
