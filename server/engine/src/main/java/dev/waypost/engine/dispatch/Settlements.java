package dev.waypost.engine.dispatch;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.retry.Isolation;
import dev.waypost.engine.retry.Retries;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Applies acks, nacks and rejects, requeues the deliveries of closed channels, and frees the consumers' prefetch. */
public final class Settlements {
    private static final int DELIVERIES_PER_STEP = 256;

    private final Queues queues;
    private final Agenda agenda;
    private final Prefetches prefetches;
    private final Retries retries;
    private final Isolation isolation;
    private final Jobs jobs;

    public Settlements(
            Queues queues, Agenda agenda, Prefetches prefetches, Retries retries, Isolation isolation, Jobs jobs) {
        this.queues = queues;
        this.agenda = agenda;
        this.prefetches = prefetches;
        this.retries = retries;
        this.isolation = isolation;
        this.jobs = jobs;
    }

    /** Settles all the deliveries in this round, as a transaction's commit needs. */
    public void settle(Channel channel, List<Delivery> deliveries, Request.Verdict verdict) {
        end(channel, deliveries, outcomeOf(verdict));
    }

    public void settleInTurns(Channel channel, List<Delivery> deliveries, Request.Verdict verdict) {
        if (deliveries.size() <= DELIVERIES_PER_STEP) {
            settle(channel, deliveries, verdict);
        } else {
            endInTurns(channel, deliveries, outcomeOf(verdict));
        }
    }

    /** Requeues all of the channel's unacked deliveries, and counts no failure. */
    public void release(Channel channel) {
        endInTurns(channel, channel.unsettled().takeAll(), retries::release);
    }

    /**
     * Requeues all of the channel's unacked deliveries, because its client closed the channel, caused a channel error
     * or asked to recover. A consumer works through its messages in order, so only the oldest can be the cause and may
     * count as failed; the others were prefetched.
     */
    public Event abandon(Channel channel) {
        if (channel.login().origin().isWorker()) {
            boolean alone = channel.unsettled().size() == 1;
            List<Delivery> oldest = channel.unsettled().all().stream()
                    .filter(delivery -> delivery.queue().settings().retry().countsFailures())
                    .limit(1)
                    .toList();
            end(
                    channel,
                    channel.unsettled().takeRemaining(oldest),
                    (queue, place) -> retries.abandon(queue, place, alone));
        }
        release(channel);
        return Event.DONE;
    }

    /** Counts a failure for each of the channel's unacked deliveries, because its connection was lost. */
    public void lose(Channel channel) {
        endInTurns(channel, channel.unsettled().takeAll(), (queue, place) -> retries.fail(queue, place, Cause.LOST));
    }

    /** Applies an outcome to deliveries that have already been removed from the channel's unacked ones. */
    public void end(Channel channel, List<Delivery> deliveries, BiConsumer<Queue, Place> outcome) {
        boolean channelWasFull = channel.prefetch().isChannelFull();
        for (Delivery delivery : deliveries) {
            if (!delivery.queue().isDeleted()) {
                outcome.accept(delivery.queue(), delivery.place());
            }
            Subscription subscription = delivery.subscription();
            if (subscription == null) {
                channel.countHeld(new Channel.Holder(delivery.queue(), null), -1);
            } else {
                subscription.countUnsettled(-1);
                // A cancelled consumer may have been keeping the next single-active consumer waiting.
                if (!channelWasFull || subscription.isCancelled()) {
                    subscription.audience().wake(subscription);
                }
            }
        }
        if (channelWasFull) {
            prefetches.wakeInTurn(channel);
        }
        isolation.settled(channel.connection(), deliveries);
    }

    /** Until its step runs, a message stays unacked, so it keeps its order key and holds back a standby consumer. */
    private void endInTurns(Channel channel, List<Delivery> deliveries, BiConsumer<Queue, Place> outcome) {
        Iterator<List<Delivery>> steps = IntStream.iterate(
                        0, at -> at < deliveries.size(), at -> at + DELIVERIES_PER_STEP)
                .mapToObj(at -> deliveries.subList(at, Math.min(at + DELIVERIES_PER_STEP, deliveries.size())))
                .iterator();
        jobs.forEach(channel.host().name(), steps, some -> end(channel, some, outcome));
    }

    private BiConsumer<Queue, Place> outcomeOf(Request.Verdict verdict) {
        return (queue, place) -> {
            switch (verdict) {
                case ACK -> queues.move(queue, place, Standing.GONE, Cause.ACKED);
                case REQUEUE -> retries.fail(queue, place, Cause.NACKED);
                case BOUNCE -> retries.fail(queue, place, Cause.BOUNCED);
                case REJECT -> {
                    queues.kill(queue, place, Cause.REJECTED);
                    agenda.touch(queue);
                }
            }
        };
    }
}
