package dev.waypost.engine.api.fact;

import dev.waypost.store.checkpoint.Snapshot;

/** The outcome of a decision, as the journal stores it. */
public interface Fact extends Snapshot.Item {
    /** The kind that the record is named after. Facts that every message causes override this, to save the look-up. */
    default FactKind kind() {
        return FactKind.of(getClass());
    }

    @Override
    default int code() {
        return kind().code();
    }
}
