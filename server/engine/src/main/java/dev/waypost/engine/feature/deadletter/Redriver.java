package dev.waypost.engine.feature.deadletter;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.LastDeath;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.MessageCopy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Redrives and discards dead letters on request. Each may have left its queue since the caller found it. */
public record Redriver(EngineContext context, KeyOrdering keys) {
    /**
     * Moves a dead letter back to the queue that it died in, with the exchange and the routing key that it had
     * there. Returns false, and changes nothing, if that queue is deleted or the dead letter is no longer queued.
     */
    public boolean redrive(Queue from, QueuedMessage queued, Message letter, ActorRef by) {
        Queue target = from.isQueued(queued) ? targetWithRoom(from, letter) : null;
        if (target != null) {
            move(from, queued, letter, target, by);
        }
        return target != null;
    }

    /** The queue that the dead letter died in, or null if that is deleted. Refuses if that queue is full. */
    public @Nullable Queue targetWithRoom(Queue from, Message letter) {
        Queue target = context.queues.find(
                from.host(), requireNonNull(LastDeath.of(letter)).queue());
        if (target != null) {
            QueueLengthLimit.requireRoom(target, letter.bodyBytes());
        }
        return target;
    }

    /** Redrives a dead letter that is queued, or whose delivery has just been revoked. */
    public void move(Queue from, QueuedMessage queued, Message letter, Queue target, ActorRef by) {
        LastDeath death = requireNonNull(LastDeath.of(letter));
        Message copy = letter.withHeaders(letter.headers().without(LastDeath.ERROR))
                .redirected(
                        death.exchange(),
                        death.routingKey(),
                        letter.annotations().copiedFrom(queued.entry().address()));
        QueuedMessage entered = context.enqueuer.enqueueCopy(
                MessageCopy.redrive(copy, by), List.of(target), keys.claimWhenRedriven(from, queued, target));
        keys.redriven(from, queued, target, entered);
        remove(from, queued, MoveCause.REDRIVEN, by);
    }

    /** Returns false if the message is no longer queued. */
    public boolean discard(Queue from, QueuedMessage queued, ActorRef by) {
        if (!from.isQueued(queued)) {
            return false;
        }
        remove(from, queued, MoveCause.DISCARDED, by);
        return true;
    }

    private void remove(Queue from, QueuedMessage queued, MoveCause cause, ActorRef by) {
        context.queues.move(from, queued, DeliveryState.REMOVED, new MoveReason(cause, context.history.writeActor(by)));
    }
}
