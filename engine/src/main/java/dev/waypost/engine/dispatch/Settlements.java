package dev.waypost.engine.dispatch;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Delivery;
import dev.waypost.engine.session.Subscription;
import java.util.List;

/** Carries out what becomes of delivered messages, and gives their consumers the room back. */
public final class Settlements {
    private final Queues queues;
    private final Agenda agenda;
    private final Prefetches prefetches;

    public Settlements(Queues queues, Agenda agenda, Prefetches prefetches) {
        this.queues = queues;
        this.agenda = agenda;
        this.prefetches = prefetches;
    }

    public void settle(Channel channel, List<Delivery> deliveries, Request.Verdict verdict) {
        end(
                channel,
                deliveries,
                switch (verdict) {
                    case ACK -> Cause.ACKED;
                    case REQUEUE -> Cause.REQUEUED;
                    case REJECT -> Cause.REJECTED;
                });
    }

    /** Returns everything that the channel holds. */
    public Event release(Channel channel) {
        end(channel, channel.unsettled().takeAll(), Cause.RELEASED);
        return Event.DONE;
    }

    private void end(Channel channel, List<Delivery> deliveries, Cause cause) {
        boolean channelWasFull = channel.prefetch().isChannelFull();
        for (Delivery delivery : deliveries) {
            if (!delivery.queue().isDeleted()) {
                move(delivery.queue(), delivery.place(), cause);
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
    }

    private void move(Queue queue, Place place, Cause cause) {
        switch (cause) {
            case ACKED -> {
                queues.move(queue, place, Standing.GONE, cause);
                return;
            }
            case REJECTED -> queues.kill(queue, place, cause);
            default -> queues.move(queue, place, Standing.RETURNED, cause);
        }
        agenda.touch(queue);
    }
}
