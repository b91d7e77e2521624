package dev.waypost.engine.publish;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.shelf.Shelf;

/** Carries out a publish outside a transaction, and confirms it. */
public final class Publisher {
    private final Enqueuer enqueuer;
    private final Shelf shelf;
    private final DirectReplies replies;
    private final DeadLetters deadLetters;
    private final Deduplication deduplication;
    private final Delays delays;
    private final Schedule schedule;

    public Publisher(
            Enqueuer enqueuer,
            Shelf shelf,
            DirectReplies replies,
            DeadLetters deadLetters,
            Deduplication deduplication,
            Delays delays,
            Schedule schedule) {
        this.enqueuer = enqueuer;
        this.shelf = shelf;
        this.replies = replies;
        this.deadLetters = deadLetters;
        this.deduplication = deduplication;
        this.delays = delays;
        this.schedule = schedule;
    }

    public Event selectConfirms(Channel channel) {
        if (channel.transaction() != null) {
            throw Refusal.preconditionFailed("cannot switch from tx to confirm mode");
        }
        channel.startConfirming();
        return Event.DONE;
    }

    public void publish(Channel channel, Routed routed) {
        if (routed.isDelayedAt(schedule.nowMillis())) {
            delays.store(channel.host().name(), routed.message(), routed.delay())
                    .start()
                    .run();
            channel.confirm(true);
            return;
        }
        boolean accepted = enqueue(routed);
        sendNotices(channel, routed);
        channel.confirm(accepted);
    }

    public void sendNotices(Channel channel, Routed routed) {
        for (String address : routed.replyAddresses()) {
            replies.deliver(channel.host(), address, routed.message());
        }
        if (routed.returned()) {
            channel.send(new Event.Returned(routed.message()));
        }
    }

    /** If one full queue turns the message away, the others still take it. A repeat needs no room. */
    private boolean enqueue(Routed routed) {
        boolean accepted = true;
        Arrival arrival = null;
        for (Queue queue : routed.queues()) {
            if (deduplication.isRepeat(queue, routed.id())) {
                continue;
            }
            if (!LengthLimit.rejects(queue, 1, routed.message().bodyBytes())) {
                arrival = arrival == null ? routed.arrival(shelf.put(routed.message())) : arrival;
                enqueuer.enter(queue, arrival);
                continue;
            }
            accepted = false;
            if (queue.settings().overflow() == QueueSettings.Overflow.REJECT_PUBLISH_AND_DEAD_LETTER) {
                deadLetters.sendRefused(queue, routed.message());
            }
        }
        return accepted;
    }
}
