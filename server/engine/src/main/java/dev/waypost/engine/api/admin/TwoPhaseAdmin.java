package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.view.PreparedTransactionView;
import java.util.stream.Stream;

/** The open two-phase transactions. */
public interface TwoPhaseAdmin {
    /** Applies an operator's decision. Returns how many messages were waiting for it. */
    int decide(Permission permission, String text, TransactionOutcome outcome, ActorRef by);

    /** The open transactions that a user may decide, the oldest first. */
    Stream<PreparedTransactionView> decidableBy(Permission permission);
}
