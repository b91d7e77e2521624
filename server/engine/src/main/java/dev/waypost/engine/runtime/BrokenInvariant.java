package dev.waypost.engine.runtime;

import dev.waypost.engine.api.fact.FactKind;

/** The state could not apply a recorded fact. It now disagrees with the journal, so the engine has to stop. */
public final class BrokenInvariant extends IllegalStateException {
    BrokenInvariant(FactKind kind, RuntimeException cause) {
        super("cannot apply a fact of kind " + kind + ": " + cause, cause);
    }
}
