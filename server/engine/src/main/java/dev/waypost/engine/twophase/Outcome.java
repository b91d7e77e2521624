package dev.waypost.engine.twophase;

/** How a two-phase transaction was decided. */
public enum Outcome {
    COMMITTED,
    ROLLED_BACK;

    @Override
    public String toString() {
        return this == COMMITTED ? "committed" : "rolled back";
    }
}
