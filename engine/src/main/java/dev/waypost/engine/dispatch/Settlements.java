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
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import java.util.List;
import java.util.function.BiConsumer;

/** Carries out what becomes of delivered messages, and gives their consumers the room back. */
public final class Settlements {
    private final Queues queues;
    private final Agenda agenda;
    private final Prefetches prefetches;
    private final Retries retries;
    private final Isolation isolation;

    public Settlements(Queues queues, Agenda agenda, Prefetches prefetches, Retries retries, Isolation isolation) {
        this.queues = queues;
        this.agenda = agenda;
        this.prefetches = prefetches;
        this.retries = retries;
        this.isolation = isolation;
    }

    public void settle(Channel channel, List<Delivery> deliveries, Request.Verdict verdict) {
        end(channel, deliveries, (queue, place) -> {
            switch (verdict) {
                case ACK -> queues.move(queue, place, Standing.GONE, Cause.ACKED);
                case REQUEUE -> retries.fail(queue, place, Cause.NACKED);
                case BOUNCE -> retries.fail(queue, place, Cause.BOUNCED);
                case REJECT -> {
                    queues.kill(queue, place, Cause.REJECTED);
                    agenda.touch(queue);
                }
            }
        });
    }

    /** Returns everything that the channel holds, with no blame. */
    public void release(Channel channel) {
        end(channel, channel.unsettled().takeAll(), retries::release);
    }

    /**
     * Returns everything that the channel holds, because its client closed it, broke it or asked to recover. A worker
     * takes its messages in order, so only the oldest can be the cause; the others were prefetched.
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

    /** Counts a failure against everything that the channel holds. */
    public void lose(Channel channel) {
        end(channel, channel.unsettled().takeAll(), (queue, place) -> retries.fail(queue, place, Cause.LOST));
    }

    /** Ends deliveries that have been taken from the channel's unsettled ones. */
    public void end(Channel channel, List<Delivery> deliveries, BiConsumer<Queue, Place> outcome) {
        boolean channelWasFull = channel.prefetch().isChannelFull();
        for (Delivery delivery : deliveries) {
            if (!delivery.queue().isDeleted()) {
                outcome.accept(delivery.queue(), delivery.place());
            }
            Subscription subscription = delivery.subscription();
            if (subscription != null) {
                subscription.countUnsettled(-1);
                // A cancelled consumer may have been keeping a standby waiting.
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
}
