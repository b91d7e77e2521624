package dev.waypost.engine.runtime;

import dev.waypost.engine.api.fact.Fact;

/**
 * A fact that applies itself to the durable state. Applying it decides nothing: it neither routes nor reads a clock or
 * a file.
 *
 * @param <S> the part of the state that it changes
 */
public interface StateChange<S> extends Fact {
    void applyTo(S subject);
}
