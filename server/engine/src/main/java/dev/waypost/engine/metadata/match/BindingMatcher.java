package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.message.ArgumentReader;
import java.util.function.Predicate;

/** Finds an exchange's bindings that match a message. A binding is added at most once, and removed only if added. */
public interface BindingMatcher {
    static BindingMatcher of(ExchangeType type, ArgumentReader arguments) {
        return switch (type) {
            case DIRECT -> new DirectMatcher();
            case FANOUT -> new FanoutMatcher();
            case TOPIC -> new TopicMatcher();
            case HEADERS -> new HeadersMatcher();
            case CONSISTENT_HASH -> new ConsistentHashMatcher(arguments);
            case DELAYED -> of(ExchangeType.delayedType(arguments), arguments);
        };
    }

    /** Refuses a binding that this type of exchange could not use. */
    default void check(Binding binding) {}

    /** The most heap that this matcher takes for the binding, beyond the binding itself. */
    long memoryBytes(Binding binding);

    void add(Binding binding);

    void remove(Binding binding);

    /** Adds the bindings that the message matches. */
    void match(MatchContext context);

    /** As if the exchange had only the eligible bindings. Nothing must have matched yet. */
    default void matchAmong(Predicate<Binding> eligible, MatchContext context) {
        match(context);
        context.matches().removeIf(eligible.negate());
    }
}
