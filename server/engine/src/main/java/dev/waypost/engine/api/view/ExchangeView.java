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
        MessageCounters counters) {}
