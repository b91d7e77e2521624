package dev.waypost.engine.api.fact;

import dev.waypost.store.checkpoint.Snapshot;

/**
 * A change to the durable state, as the journal stores it. Applying it decides nothing: it neither routes nor reads a
 * clock or a file.
 *
 * @param <S> the part of the state that it changes
 */
public interface Fact<S> extends Snapshot.Item {
    FactKind kind();

    @Override
    default int code() {
        return kind().code();
    }

    void applyTo(S subject);
}
