package dev.waypost.engine.delivery;

import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.deadletter.DeadLetterRouter;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.ScheduledTask;
import dev.waypost.engine.runtime.TurnScheduler;
import dev.waypost.engine.runtime.WorkBudget;
import dev.waypost.store.journal.Journal;

/**
 * Runs the queues of the run queue. Each makes every move that it can: deliver, dead-letter, expire, drop, or resume a
 * parked message. Work that does not fit into the current slice is deferred, and then takes turns with the other work
 * of the queue's virtual host.
 */
public final class QueueScheduler {
    private static final int MOVES_PER_TURN = 256;
    /** The work that is charged for running a queue, even if it makes no move. */
    private static final int VISIT_BYTES = 8;

    private final RunnableQueues runnableQueues;
    private final MessageDispatcher dispatcher;
    private final DeadLetterRouter deadLetters;
    private final KeyOrdering keys;
    private final RetryScheduler retries;
    private final MessageExpiry expiry;
    private final QueueLengthLimit lengthLimit;
    private final Journal journal;
    private final WorkBudget budget;
    private final TurnScheduler scheduler;

    public QueueScheduler(
            EngineContext context,
            MessageDispatcher dispatcher,
            DeadLetterRouter deadLetters,
            KeyOrdering keys,
            RetryScheduler retries,
            MessageExpiry expiry,
            QueueLengthLimit lengthLimit) {
        this.runnableQueues = context.runnableQueues;
        this.dispatcher = dispatcher;
        this.deadLetters = deadLetters;
        this.keys = keys;
        this.retries = retries;
        this.expiry = expiry;
        this.lengthLimit = lengthLimit;
        this.journal = context.store.journal();
        this.budget = context.time.budget();
        this.scheduler = context.time.scheduler();
    }

    /** Call as a round begins. */
    public void resumeDeferred() {
        runnableQueues.beginRound(host -> scheduler.requeue(new DeferredQueues(host)));
    }

    /**
     * Runs every woken queue. A queue that is already woken makes one move even if the slice is over, so a message to a
     * wide fan-out still reaches the consumers that wait for it. The queues that those moves wake are only deferred.
     */
    public void runWoken() {
        int owed = runnableQueues.wokenCount();
        for (Queue queue = runnableQueues.next(); queue != null; queue = runnableQueues.next(), owed--) {
            if (!budget.isSliceOver()) {
                run(queue);
                continue;
            }
            if (owed > 0 && journal.hasRoom() && queue.isLocal()) {
                makeLocalMove(queue);
            }
            runnableQueues.defer(queue);
        }
    }

    void run(Queue queue) {
        budget.spend(VISIT_BYTES);
        if (!queue.isLocal()) {
            return;
        }
        for (int moves = 0; moves < MOVES_PER_TURN && journal.hasRoom() && !budget.isSliceOver(); moves++) {
            if (!deadLetters.sendOne(queue) && !makeLocalMove(queue)) {
                return;
            }
        }
        runnableQueues.defer(queue);
    }

    /** Whether a parked message will become ready as soon as a pending disk read completes. */
    boolean awaitsDisk(Queue queue) {
        return keys.isUnblocking(queue) || retries.isResuming(queue);
    }

    /**
     * Makes one move that affects no other queue. Delivery comes before the limits, so a queue with a maximum length or
     * a TTL of 0 still serves a waiting consumer.
     */
    private boolean makeLocalMove(Queue queue) {
        return keys.unblockOne(queue)
                || retries.resumeOne(queue)
                || dispatcher.deliverOne(queue)
                || (queue.deadLettering().size() < MessageExpiry.MAX_DEAD_LETTERING
                        && (expiry.expireOne(queue) || lengthLimit.dropOne(queue)));
    }

    private final class DeferredQueues implements ScheduledTask {
        private final String host;

        DeferredQueues(String host) {
            this.host = host;
        }

        @Override
        public String host() {
            return host;
        }

        @Override
        public boolean takeTurn() {
            for (Queue queue = runnableQueues.nextDeferred(host);
                    queue != null;
                    queue = runnableQueues.nextDeferred(host)) {
                budget.beginSlice();
                run(queue);
                runWoken();
                if (budget.isTurnOver() || !journal.hasRoom()) {
                    return true;
                }
            }
            return false;
        }
    }
}
