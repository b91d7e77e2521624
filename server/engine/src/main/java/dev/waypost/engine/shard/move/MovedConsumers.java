package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.QueueConsumers;
import dev.waypost.engine.session.Subscription;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * On the target of a move: goes on with the queue's consumers, as their routers bring them. Until all are there, the queue
 * is not deleted for having none, takes no new one, and elects no active one.
 */
final class MovedConsumers {
    /** A consumer's channel may close on its way. */
    private static final long PATIENCE_MILLIS = 500;

    private final EngineContext context;
    private final DeadlineQueue<Queue> givingUp;
    /** By queue: how many consumers are still to come. Negative if some have come before the source has said. */
    private final Map<Queue, Integer> awaited = new HashMap<>();

    private final Set<Queue> consumed = new HashSet<>();

    MovedConsumers(EngineContext context) {
        this.context = context;
        this.givingUp = context.clock.deadlines(this::giveUp);
        context.queues.onDeletion(queue -> {
            awaited.remove(queue);
            consumed.remove(queue);
            givingUp.clear(queue);
        });
    }

    Event resume(Channel channel, ShardEvent.ConsumerMoved moved) {
        Queue queue = context.queues.find(moved.queueId());
        Subscription consumer = moved.isFirst()
                ? start(channel, queue, moved)
                : channel.subscriptions().get(moved.tag());
        if (consumer != null && consumer.consumers().queue() == queue) {
            consumer.setHeldElsewhere(moved.heldCount());
            consumer.consumers().wake(consumer);
        }
        return Event.DONE;
    }

    void expect(Queue queue, int count) {
        if (count > 0) {
            consumed.add(queue);
        }
        awaited.merge(queue, count, Integer::sum);
        context.consumers.of(queue).setAwaitsMoved(true);
        givingUp.set(queue, context.clock.after(PATIENCE_MILLIS));
    }

    void completeIfAllResumed(Queue queue) {
        if (queue.place().isArriving() || !queue.isLocal() || awaited.getOrDefault(queue, 0) > 0) {
            return;
        }
        awaited.remove(queue);
        givingUp.clear(queue);
        context.consumers.of(queue).setAwaitsMoved(false);
        // For the requests that wait.
        context.clock.requestRound();
        if (consumed.remove(queue)) {
            context.queueLifecycle.consumerLeft(queue);
        } else {
            context.queueLifecycle.renewLease(queue);
        }
    }

    private void giveUp(Queue queue) {
        awaited.remove(queue);
        completeIfAllResumed(queue);
    }

    private @Nullable Subscription start(Channel channel, @Nullable Queue queue, ShardEvent.ConsumerMoved moved) {
        if (queue == null) {
            if (channel.login().wantsCancelNotice()) {
                channel.send(new Event.ConsumerCancelled(moved.tag()));
            }
            return null;
        }
        QueueConsumers consumers = context.consumers.of(queue);
        Subscription consumer = new Subscription(
                channel, channel.connection().recorder().newId(), moved.tag(), consumers, moved.options());
        consumer.setPrefetch(moved.prefetch());
        context.consumers.add(consumer);
        if (moved.isElected()) {
            consumers.restoreElected(consumer);
        }
        if (!context.consumers.isComplete(queue)) {
            awaited.merge(queue, -1, Integer::sum);
            completeIfAllResumed(queue);
        }
        return consumer;
    }
}
