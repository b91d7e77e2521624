package dev.waypost.engine.runtime;

import dev.waypost.engine.api.fact.FactKind;

/**
 * A fact was recorded that the state could not apply. The journal and the state disagree from then on, so the engine
 * has to stop.
 */
public final class BrokenInvariant extends IllegalStateException {
    BrokenInvariant(FactKind kind, RuntimeException cause) {
        super("cannot apply a fact of kind " + kind + ": " + cause, cause);
    }
}
