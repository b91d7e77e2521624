package dev.waypost.engine.api.fact;

import dev.waypost.store.checkpoint.Snapshot;

/** The outcome of a decision, as the journal stores it. */
public interface Fact extends Snapshot.Item {
    FactKind kind();

    @Override
    default int code() {
        return kind().code();
    }
}
