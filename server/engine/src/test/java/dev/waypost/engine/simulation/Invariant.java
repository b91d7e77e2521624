package dev.waypost.engine.simulation;

import java.util.Locale;
import java.util.function.Supplier;

/** What must hold in every run. A feature adds its own here, and checks it where the model sees the evidence. */
public enum Invariant {
    NOTHING_CONFIRMED_IS_LOST,
    /** A message arrives intact, only from a queue that it was routed to, and not after it has left for good. */
    NOTHING_IS_INVENTED,
    ORDER_HOLDS,
    A_TRANSACTION_IS_ALL_OR_NOTHING,
    A_MESSAGE_DELIVERED_BEFORE_IS_MARKED_REDELIVERED,
    CHECKPOINT_PLUS_REPLAY_EQUALS_FULL_REPLAY,
    NO_DELAY_IS_EARLY,
    A_DELAYED_MESSAGE_ARRIVES_ONCE_AND_ON_TIME,
    A_CANCELLED_MESSAGE_NEVER_ARRIVES,
    EXPIRY_IS_ON_TIME,
    A_RETRY_WAITS_ITS_BACK_OFF,
    THE_DELIVERY_COUNT_IS_EXACT,
    A_MESSAGE_DIES_EXACTLY_AT_ITS_LIMIT,
    ONE_MESSAGE_OF_A_KEY_IS_UNACKED_AT_A_TIME,
    A_KEY_KEEPS_ITS_ORDER,
    A_DEAD_LETTER_BLOCKS_ITS_KEY,
    AN_ID_IS_QUEUED_ONCE_IN_ITS_WINDOW,
    A_PREPARED_MESSAGE_IS_UNSEEN_UNTIL_COMMITTED,
    A_COMMITTED_MESSAGE_ARRIVES_ONCE,
    A_ROLLED_BACK_MESSAGE_NEVER_ARRIVES,
    A_DECISION_IS_FINAL,
    AN_OPEN_TRANSACTION_IS_CHECKED_ONCE_PER_TIMEOUT,
    AN_UNANSWERED_TRANSACTION_IS_SET_ASIDE_UNTIL_DECIDED,
    TAGS_FILTER,
    THE_RATE_LIMIT_HOLDS,
    A_SLOW_CONSUMER_LOSES_ITS_MESSAGES,
    A_STANDBY_WAITS_FOR_THE_FORMER_CONSUMER,
    A_SUSPECT_IS_ALONE_ON_ITS_CONNECTION,
    /** No consumer with room, and no get, goes without a message that is free to go out. */
    NOTHING_WAITS_WITHOUT_A_REASON,
    EVERY_QUEUE_DRAINS,
    /** A queue goes with its last consumer or its lease if it was declared so, and at no other time. */
    WHAT_IS_UNUSED_GOES_AND_NOTHING_ELSE,
    NOTHING_LEAVES_A_LEADER_UNCOMMITTED,
    /** Every node has the committed batches and no others, at the same addresses, in segments with the same bounds. */
    ALL_JOURNALS_ARE_THE_SAME,
    THE_LOG_KEEPS_WHAT_IT_ACKNOWLEDGED,
    A_PROMOTED_FOLLOWER_EQUALS_A_RECOVERY,
    /** Nor is one of its channels closed, or one of its consumers cancelled. */
    A_SURVIVING_CLIENT_IS_NEVER_CLOSED,
    EACH_REQUEST_IS_ANSWERED_ONCE_AND_IN_ORDER,
    EACH_PUBLISH_IS_CONFIRMED_ONCE_AND_IN_ORDER,
    DELIVERY_TAGS_HAVE_NO_GAP_OR_REPEAT,
    /** Not while a client holds it, nor after its ack. That also shows that it was enqueued once. */
    NOTHING_IS_DELIVERED_TWICE,
    A_BODY_ARRIVES_WHOLE,
    THE_PREFETCH_LIMIT_HOLDS,
    WHAT_IS_EXCLUSIVE_STAYS_WITH_ITS_OWNER,
    A_NODE_CLOSES_ITS_CLIENTS_BEFORE_THE_LEADER_GIVES_UP,
    A_LOST_NODES_DELIVERIES_RETURN_WITHIN_ITS_LEASE,
    /** Once all have left, there is no fact about a client or a lease, no stage, and no work memory in use. */
    CLIENTS_LEAVE_NOTHING_BEHIND,
    /** Once the faults have ended, every node is served, and every request and publish gets its answer. */
    NOTHING_STALLS,
    A_FORWARDED_MESSAGE_ARRIVES_ONCE,
    /** It recovers from every crash, throws nothing, and answers every request. */
    THE_BROKER_KEEPS_RUNNING;

    /**
     * Does a seeded run. If that fails, throws an error that names the seed, and whose cause is the {@link Violation}.
     *
     * @param progress says how far the run has got
     */
    public static void checkRun(long seed, Runnable run, Supplier<String> progress) {
        try {
            run.run();
        } catch (RuntimeException | AssertionError thrown) {
            Violation violation = thrown instanceof Violation named
                    ? named
                    : new Violation(THE_BROKER_KEEPS_RUNNING, thrown.toString(), thrown);
            throw new AssertionError(
                    """
                seed %d broke "%s" %s: %s
                Rerun this test with -Dsimulation.seed=%d -Dsimulation.runs=1""".formatted(seed, violation.invariant, progress.get(), violation.getMessage(), seed), violation);
        }
    }

    public void check(boolean holds, String finding, Object subject) {
        if (!holds) {
            throw new Violation(this, finding + ": " + subject, null);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public static final class Violation extends RuntimeException {
        public final Invariant invariant;

        public Violation(Invariant invariant, String finding, Throwable cause) {
            super(finding, cause);
            this.invariant = invariant;
        }
    }
}
