package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.Arrays;

/** The types of exchange, by the names that clients declare and the journal stores. */
public enum ExchangeType {
    DIRECT("direct"),
    FANOUT("fanout"),
    TOPIC("topic"),
    HEADERS("headers"),
    CONSISTENT_HASH("x-consistent-hash"),
    /** Honours the header {@code x-delay}, and matches as the type that its arguments name. */
    DELAYED("x-delayed-message");

    public static final String DELAYED_TYPE = "x-delayed-type";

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

    /** The type that an exchange of type {@link #DELAYED} matches as. */
    public static ExchangeType delayedType(ArgumentReader arguments) {
        String label = arguments.text(DELAYED_TYPE);
        for (ExchangeType type : values()) {
            if (type != DELAYED && type.label.equals(label)) {
                return type;
            }
        }
        arguments.invalid(DELAYED_TYPE, "'x-delayed-type' must be an existing exchange type");
        return DIRECT;
    }

    @Override
    public String toString() {
        return label;
    }
}
