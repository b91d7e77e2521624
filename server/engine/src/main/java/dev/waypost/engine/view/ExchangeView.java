package dev.waypost.engine.view;

import dev.waypost.engine.policy.Policy;
import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.topology.ExchangeDeclaration;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of an exchange. */
public record ExchangeView(
        String host,
        ExchangeDeclaration declaration,
        @Nullable Policy policy,
        long delayed,
        Tally tally) {}
