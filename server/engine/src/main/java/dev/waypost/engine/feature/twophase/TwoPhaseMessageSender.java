package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.routing.MessageCopy;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.List;

/** Enqueues the broker's own messages about transactions: checks, and copies for the undecided queue. */
final class TwoPhaseMessageSender {
    private final EngineContext context;

    TwoPhaseMessageSender(EngineContext context) {
        this.context = context;
    }

    /** Enqueues a check. Returns false if the queue that its routing key names is deleted or full. */
    boolean offer(long hostId, Message message) {
        Queue queue = context.queues.find(nameOf(hostId), message.routingKey());
        if (queue == null || QueueLengthLimit.rejects(queue, 1, 0)) {
            return false;
        }
        IndexEntry stored = context.messageStore.append(message);
        context.history.note(new HistoryNote.Published(hostId, stored.extent(), Actor.BROKER));
        context.enqueuer.enqueue(queue, new IncomingMessage(stored, 0, QueueSettings.NONE, null));
        return true;
    }

    /** Declares the queue if need be. */
    PreparedTransaction.UndecidedCopy sendCopy(long hostId, String queueName, Message copy) {
        Queue queue = context.queues.findOrDeclareSystemQueue(nameOf(hostId), queueName, true);
        return PreparedTransaction.UndecidedCopy.at(
                queue.id(), context.enqueuer.enqueueCopy(MessageCopy.undecided(copy), List.of(queue)));
    }

    /** Does nothing if a consumer has taken the copy. */
    void removeCopy(PreparedTransaction.UndecidedCopy copy, Extent by) {
        Queue queue = context.queues.find(copy.queueId());
        if (queue != null && queue.isQueued(copy.queued())) {
            context.queues.move(queue, copy.queued(), DeliveryState.REMOVED, new MoveReason(MoveCause.DECIDED, by));
        }
    }

    private String nameOf(long hostId) {
        return requireNonNull(context.topology.findHost(hostId)).name();
    }
}
