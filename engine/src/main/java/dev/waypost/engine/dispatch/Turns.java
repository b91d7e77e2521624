package dev.waypost.engine.dispatch;

import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.retry.Retries;
import dev.waypost.store.journal.Journal;

/** Gives each queue on the agenda a turn, in which it makes every move that it can, up to a limit. */
public final class Turns {
    private static final int MOVES_PER_TURN = 256;

    private final Agenda agenda;
    private final Dispatcher dispatcher;
    private final DeadLetters deadLetters;
    private final OrderKeys keys;
    private final Retries retries;
    private final Expiry expiry;
    private final LengthLimit lengthLimit;
    private final Journal journal;

    public Turns(
            Agenda agenda,
            Dispatcher dispatcher,
            DeadLetters deadLetters,
            OrderKeys keys,
            Retries retries,
            Expiry expiry,
            LengthLimit lengthLimit,
            Journal journal) {
        this.agenda = agenda;
        this.dispatcher = dispatcher;
        this.deadLetters = deadLetters;
        this.keys = keys;
        this.retries = retries;
        this.expiry = expiry;
        this.lengthLimit = lengthLimit;
        this.journal = journal;
    }

    public void takeAll() {
        for (Queue queue = agenda.next(); queue != null; queue = agenda.next()) {
            take(queue);
        }
    }

    void take(Queue queue) {
        for (int moves = 0; moves < MOVES_PER_TURN && journal.hasRoom(); moves++) {
            if (!moveOne(queue)) {
                return;
            }
        }
        agenda.defer(queue);
    }

    /** Whether a message will become ready as soon as the disk has answered. */
    boolean awaitsDisk(Queue queue) {
        return keys.isUnblocking(queue) || retries.isResuming(queue);
    }

    /** Consumers come before the limits, so a queue with no room or no time to live still serves one that waits. */
    private boolean moveOne(Queue queue) {
        return deadLetters.sendOne(queue)
                || keys.unblockOne(queue)
                || retries.resumeOne(queue)
                || dispatcher.serveConsumer(queue)
                || (queue.dying().size() < Expiry.MAX_DYING && (expiry.expireOne(queue) || lengthLimit.dropOne(queue)));
    }
}
