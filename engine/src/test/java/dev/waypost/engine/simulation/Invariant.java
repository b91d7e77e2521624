package dev.waypost.engine.simulation;

import java.util.Locale;

/** What must hold in every run. A feature adds its own here, and checks it where the model sees the evidence. */
enum Invariant {
    NOTHING_CONFIRMED_IS_LOST,
    /** A message arrives intact, only from a queue that it was routed to, and not after it has left for good. */
    NOTHING_IS_INVENTED,
    ORDER_HOLDS,
    A_TRANSACTION_IS_ALL_OR_NOTHING,
    A_MESSAGE_DELIVERED_BEFORE_IS_MARKED_REDELIVERED,
    CHECKPOINT_PLUS_REPLAY_EQUALS_FULL_REPLAY,
    /** It recovers from every crash, throws nothing, and answers every request. */
    THE_BROKER_KEEPS_RUNNING;

    void check(boolean holds, String finding, Object subject) {
        if (!holds) {
            throw new Violation(this, finding + ": " + subject, null);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    static final class Violation extends RuntimeException {
        final Invariant invariant;

        Violation(Invariant invariant, String finding, Throwable cause) {
            super(finding, cause);
            this.invariant = invariant;
        }
    }
}
