package dev.waypost.engine.dispatch;

import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.retry.Retries;
import dev.waypost.engine.round.Scheduler;
import dev.waypost.engine.round.Task;
import dev.waypost.engine.round.TimeSharing;
import dev.waypost.engine.round.WorkBudget;
import dev.waypost.store.journal.Journal;

/**
 * Runs the queues of the run queue. Each makes every move that it can: deliver, dead-letter, expire, drop, or resume a
 * parked message. Work that does not fit into the current slice is deferred, and then takes turns with the other work
 * of the queue's virtual host.
 */
public final class Turns {
    private static final int MOVES_PER_TURN = 256;
    /** The work that is charged for running a queue, even if it makes no move. */
    private static final int VISIT_BYTES = 8;

    private final Agenda agenda;
    private final Dispatcher dispatcher;
    private final DeadLetters deadLetters;
    private final OrderKeys keys;
    private final Retries retries;
    private final Expiry expiry;
    private final LengthLimit lengthLimit;
    private final Journal journal;
    private final WorkBudget budget;
    private final Scheduler scheduler;

    public Turns(
            Agenda agenda,
            Dispatcher dispatcher,
            DeadLetters deadLetters,
            OrderKeys keys,
            Retries retries,
            Expiry expiry,
            LengthLimit lengthLimit,
            Journal journal,
            TimeSharing time) {
        this.agenda = agenda;
        this.dispatcher = dispatcher;
        this.deadLetters = deadLetters;
        this.keys = keys;
        this.retries = retries;
        this.expiry = expiry;
        this.lengthLimit = lengthLimit;
        this.journal = journal;
        this.budget = time.budget();
        this.scheduler = time.scheduler();
    }

    /** Call as a round begins. */
    public void resumeDeferred() {
        agenda.beginRound(host -> scheduler.requeue(new DeferredQueues(host)));
    }

    /**
     * Runs every woken queue. A queue that is already woken makes one move even if the slice is over, so a message to a
     * wide fan-out still reaches the consumers that wait for it. The queues that those moves wake are only deferred.
     */
    public void takeAll() {
        int owed = agenda.touchedCount();
        for (Queue queue = agenda.next(); queue != null; queue = agenda.next(), owed--) {
            if (!budget.isSliceOver()) {
                take(queue);
                continue;
            }
            if (owed > 0 && journal.hasRoom()) {
                moveWithin(queue);
            }
            agenda.defer(queue);
        }
    }

    void take(Queue queue) {
        budget.spend(VISIT_BYTES);
        for (int moves = 0; moves < MOVES_PER_TURN && journal.hasRoom() && !budget.isSliceOver(); moves++) {
            if (!deadLetters.sendOne(queue) && !moveWithin(queue)) {
                return;
            }
        }
        agenda.defer(queue);
    }

    /** Whether a parked message will become ready as soon as a pending disk read completes. */
    boolean awaitsDisk(Queue queue) {
        return keys.isUnblocking(queue) || retries.isResuming(queue);
    }

    /**
     * Makes one move that affects no other queue. Delivery comes before the limits, so a queue with a maximum length or
     * a TTL of 0 still serves a waiting consumer.
     */
    private boolean moveWithin(Queue queue) {
        return keys.unblockOne(queue)
                || retries.resumeOne(queue)
                || dispatcher.serveConsumer(queue)
                || (queue.dying().size() < Expiry.MAX_DYING && (expiry.expireOne(queue) || lengthLimit.dropOne(queue)));
    }

    private final class DeferredQueues implements Task {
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
            for (Queue queue = agenda.nextDeferred(host); queue != null; queue = agenda.nextDeferred(host)) {
                budget.beginSlice();
                take(queue);
                takeAll();
                if (budget.isTurnOver() || !journal.hasRoom()) {
                    return true;
                }
            }
            return false;
        }
    }
}
