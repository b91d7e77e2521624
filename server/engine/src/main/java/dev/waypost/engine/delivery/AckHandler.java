package dev.waypost.engine.delivery;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.retry.PoisonMessageIsolation;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Applies acks, nacks and rejects, requeues the deliveries of closed channels, and frees the consumers' prefetch. */
public record AckHandler(
        EngineContext context,
        PrefetchHandler prefetchHandler,
        RetryScheduler retries,
        PoisonMessageIsolation isolation) {
    private static final int DELIVERIES_PER_STEP = 256;

    /** Settles all the deliveries in this round, as a transaction's commit needs. */
    public void settle(Channel channel, List<Delivery> deliveries, Request.AckType ackType) {
        finish(channel, deliveries, outcomeOf(ackType));
    }

    public void settleInTurns(Channel channel, List<Delivery> deliveries, Request.AckType ackType) {
        if (deliveries.size() <= DELIVERIES_PER_STEP) {
            settle(channel, deliveries, ackType);
        } else {
            finishInTurns(channel, deliveries, outcomeOf(ackType));
        }
    }

    /** Requeues all of the channel's unacked deliveries, and counts no failure. */
    public void requeueAll(Channel channel) {
        finishInTurns(channel, channel.unacked().takeAll(), retries::release);
    }

    /**
     * Requeues all of the channel's unacked deliveries, because its client closed the channel, caused a channel error
     * or asked to recover. A consumer works through its messages in order, so only the oldest can be the cause and may
     * count as failed; the others were prefetched.
     */
    public Event abandonAll(Channel channel) {
        if (channel.login().origin().isWorker()) {
            boolean alone = channel.unacked().size() == 1;
            List<Delivery> oldest = channel.unacked().all().stream()
                    .filter(delivery -> delivery.queue().settings().retry().countsFailures())
                    .limit(1)
                    .toList();
            finish(
                    channel,
                    channel.unacked().takeRemaining(oldest),
                    (queue, queued) -> retries.abandon(queue, queued, alone));
        }
        requeueAll(channel);
        return Event.DONE;
    }

    public Event recover(Channel channel) {
        if (channel.connection().isMultiplexed()) {
            channel.send(new ShardEvent.Revoked(channel.unacked().lastTag(), true));
        }
        return abandonAll(channel);
    }

    /** Counts a failure for each of the channel's unacked deliveries, because its connection was lost. */
    public void failAll(Channel channel) {
        finishInTurns(
                channel, channel.unacked().takeAll(), (queue, queued) -> retries.fail(queue, queued, MoveCause.LOST));
    }

    /** Applies an outcome to deliveries that have already been removed from the channel's unacked ones. */
    public void finish(Channel channel, List<Delivery> deliveries, BiConsumer<Queue, QueuedMessage> outcome) {
        boolean channelWasFull = channel.prefetch().isChannelFull();
        for (Delivery delivery : deliveries) {
            if (!delivery.queue().isDeleted()) {
                outcome.accept(delivery.queue(), delivery.queued());
            }
            Subscription subscription = delivery.subscription();
            if (subscription == null) {
                channel.countUnackedFrom(new Channel.UnackedSource(delivery.queue(), null), -1);
            } else {
                subscription.countUnacked(-1);
                // A cancelled consumer may have been keeping the next single-active consumer waiting.
                if (!channelWasFull || subscription.isCancelled()) {
                    subscription.consumers().wake(subscription);
                }
            }
        }
        if (channelWasFull) {
            prefetchHandler.wakeRoundRobin(channel);
        }
        isolation.settled(channel.connection(), deliveries);
    }

    /** Until its step runs, a message stays unacked, so it keeps its order key and holds back a standby consumer. */
    private void finishInTurns(Channel channel, List<Delivery> deliveries, BiConsumer<Queue, QueuedMessage> outcome) {
        Iterator<List<Delivery>> steps = IntStream.iterate(
                        0, at -> at < deliveries.size(), at -> at + DELIVERIES_PER_STEP)
                .mapToObj(at -> deliveries.subList(at, Math.min(at + DELIVERIES_PER_STEP, deliveries.size())))
                .iterator();
        context.jobs.forEach(channel.host().name(), steps, some -> finish(channel, some, outcome));
    }

    private BiConsumer<Queue, QueuedMessage> outcomeOf(Request.AckType ackType) {
        return (queue, queued) -> {
            switch (ackType) {
                case ACK -> context.queues.move(queue, queued, DeliveryState.REMOVED, MoveCause.ACKED);
                case NACK_REQUEUE -> retries.fail(queue, queued, MoveCause.NACKED);
                case REJECT_REQUEUE -> retries.fail(queue, queued, MoveCause.REJECTED_REQUEUE);
                case REJECT -> {
                    context.queues.deadLetter(queue, queued, MoveCause.REJECTED);
                    context.runnableQueues.wake(queue);
                }
            }
        };
    }
}
