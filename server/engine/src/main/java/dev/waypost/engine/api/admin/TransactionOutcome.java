package dev.waypost.engine.api.admin;

/** How a two-phase transaction was decided. */
public enum TransactionOutcome {
    COMMITTED,
    ROLLED_BACK;

    @Override
    public String toString() {
        return this == COMMITTED ? "committed" : "rolled back";
    }
}
