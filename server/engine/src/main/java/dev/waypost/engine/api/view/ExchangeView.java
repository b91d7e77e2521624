package dev.waypost.engine.api.view;

import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.Policy;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of an exchange. */
public record ExchangeView(
        String host,
        ExchangeDeclaration declaration,
        @Nullable Policy policy,
        long delayed,
        MessageCounters counters) {
    /** With the messages that another shard has of the same exchange. */
    public ExchangeView plus(ExchangeView other) {
        return new ExchangeView(host, declaration, policy, delayed + other.delayed, counters.plus(other.counters));
    }
}
