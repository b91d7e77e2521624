package dev.waypost.salvage;

import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/**
 * A live message of a queue that salvage has located, with its delivery state.
 *
 * @param dueAtMillis when its wait for a retry ends; 0 if it has none
 * @param death why it is being dead-lettered; null if it is not
 */
record SalvagedMessage(
        QueuedMessage queued,
        boolean isUnacked,
        long dueAtMillis,
        @Nullable MoveReason death) {
    static SalvagedMessage ready(QueuedMessage queued) {
        return new SalvagedMessage(queued, false, 0, null);
    }

    static SalvagedMessage after(MessageFacts.Moved move) {
        return new SalvagedMessage(
                move.queued(),
                move.to() == DeliveryState.UNACKED,
                move.reason().untilMillis(),
                move.to() == DeliveryState.DEAD_LETTERING ? move.reason() : null);
    }

    static SalvagedMessage of(ListedMessage listed, Queue queue) {
        return new SalvagedMessage(
                listed.queued(),
                listed.status() == ListedMessage.Status.UNACKED,
                listed.status() == ListedMessage.Status.RETRYING ? Math.max(1, listed.dueAtMillis()) : 0,
                queue.deadLettering().get(listed.queued()));
    }

    IndexEntry entry() {
        return queued.entry();
    }
}
