package dev.waypost.engine.match;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.refusal.Refusal;
import java.util.Arrays;

/** The types of exchange, by the names that clients declare and the journal stores. */
public enum ExchangeType {
    DIRECT("direct"),
    FANOUT("fanout"),
    TOPIC("topic"),
    HEADERS("headers"),
    CONSISTENT_HASH("x-consistent-hash");

    private final String label;

    ExchangeType(String label) {
        this.label = label;
    }

    public static ExchangeType named(String label) {
        return Arrays.stream(values())
                .filter(type -> type.label.equals(label))
                .findFirst()
                .orElseThrow(() -> Refusal.preconditionFailed("unknown exchange type '" + label + "'"));
    }

    public Matcher newMatcher(Arguments arguments) {
        return switch (this) {
            case DIRECT -> new DirectMatcher();
            case FANOUT -> new FanoutMatcher();
            case TOPIC -> new TopicMatcher();
            case HEADERS -> new HeadersMatcher();
            case CONSISTENT_HASH -> new HashMatcher(arguments);
        };
    }

    @Override
    public String toString() {
        return label;
    }
}
