package dev.waypost.engine.fact;

import dev.waypost.store.codec.Encoder;

/**
 * Something that happened to a subject. Applying it decides nothing: it neither routes nor reads a clock or a file.
 *
 * @param <S> the part of the state that it changes
 */
public interface Fact<S> {
    FactKind kind();

    void writeTo(Encoder out);

    void applyTo(S subject);
}
