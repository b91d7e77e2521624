package dev.waypost.engine.publish;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.deadletter.DeadLetters;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.shelf.Held;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.twophase.Prepare;
import dev.waypost.engine.twophase.TwoPhase;

/** The second half of a publish outside a transaction: stores the routed message, enqueues it, and confirms it. */
public final class Publisher {
    private final Enqueuer enqueuer;
    private final Shelf shelf;
    private final DirectReplies replies;
    private final DeadLetters deadLetters;
    private final Deduplication deduplication;
    private final Delays delays;
    private final TwoPhase twoPhase;
    private final Schedule schedule;
    private final Records records;

    public Publisher(
            Enqueuer enqueuer,
            Shelf shelf,
            DirectReplies replies,
            DeadLetters deadLetters,
            Deduplication deduplication,
            Delays delays,
            TwoPhase twoPhase,
            Schedule schedule,
            Records records) {
        this.enqueuer = enqueuer;
        this.shelf = shelf;
        this.replies = replies;
        this.deadLetters = deadLetters;
        this.deduplication = deduplication;
        this.delays = delays;
        this.twoPhase = twoPhase;
        this.schedule = schedule;
        this.records = records;
    }

    public Event selectConfirms(Channel channel) {
        if (channel.transaction() != null) {
            throw Refusal.preconditionFailed("cannot switch from tx to confirm mode");
        }
        channel.startConfirming();
        return Event.DONE;
    }

    public void publish(Channel channel, Routed routed) {
        if (routed.isHeldAt(schedule.nowMillis())) {
            publishHeld(channel, routed);
            channel.confirm(true);
            return;
        }
        for (int i = 0; i < routed.detours().size(); i++) {
            publishHeld(channel, routed.detours().get(i));
        }
        boolean accepted = !routed.isStored() || enqueue(channel, routed);
        if (routed.queues().isEmpty() && routed.replyAddresses().isEmpty()) {
            // Clients count on RabbitMQ's order: earlier confirms, the return, and a confirm for this message alone.
            channel.announceConfirms();
            sendNotices(channel, routed);
            channel.confirm(true);
            channel.announceConfirms();
            return;
        }
        sendNotices(channel, routed);
        channel.confirm(accepted);
    }

    /** Stores a message that is prepared or delayed. */
    public Held hold(Channel channel, Routed routed) {
        Prepare prepare = routed.prepare();
        Notes.Hold hold = routed.holdIn(channel.host());
        if (routed.delay().holdsAt(schedule.nowMillis())) {
            delays.checkRoom(hold.hostId(), routed.message().exchange());
        }
        return prepare == null
                ? delays.store(routed.message(), hold, routed.delay())
                : twoPhase.store(channel, prepare, routed.message(), hold, routed.delay());
    }

    public void sendNotices(Channel channel, Routed routed) {
        for (String address : routed.replyAddresses()) {
            replies.deliver(channel.host(), address, routed.message());
        }
        if (routed.returned()) {
            channel.send(new Event.Returned(routed.message()));
        }
    }

    private void publishHeld(Channel channel, Routed routed) {
        Held held = hold(channel, routed);
        records.published(channel, routed.exchange(), held.entry());
        held.start().run();
    }

    /** Returns false if a full queue rejects the message; the other queues still take it. A duplicate needs no room. */
    private boolean enqueue(Channel channel, Routed routed) {
        Arrival arrival = routed.arrival(shelf.put(routed.message()));
        records.published(channel, routed.exchange(), arrival.entry());
        if (routed.queues().isEmpty()) {
            records.unrouted(routed.exchange(), arrival.entry(), routed.returned());
        }
        boolean accepted = true;
        boolean repeated = !routed.queues().isEmpty();
        for (Queue queue : routed.queues()) {
            if (!LengthLimit.rejects(queue, 1, routed.message().bodyBytes())
                    || deduplication.isRepeat(queue, routed.id())) {
                repeated &= enqueuer.enter(queue, arrival) == null;
                continue;
            }
            accepted = false;
            enqueuer.turnAway(queue, arrival.entry(), Count.OVERFLOWED);
            if (queue.settings().overflow() == QueueSettings.Overflow.REJECT_PUBLISH_AND_DEAD_LETTER) {
                deadLetters.sendRefused(queue, routed.message(), arrival.entry());
            }
        }
        if (repeated && accepted && channel.connection().peer().wantsRepeatNotice()) {
            channel.send(new Event.Repeated());
        }
        return accepted;
    }
}
