package dev.waypost.engine.dispatch;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.damage.DamagedIndexes;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import org.jspecify.annotations.Nullable;

/** Answers {@code basic.get}, with the first message that a consumer would be given. */
public final class Gets {
    private static final int MAX_PARKED_PER_ROUND = 1024;

    private final QueueAccess access;
    private final QueueLife life;
    private final Turns turns;
    private final Dispatcher dispatcher;
    private final Agenda agenda;
    private final DamagedIndexes damage;

    public Gets(
            QueueAccess access,
            QueueLife life,
            Turns turns,
            Dispatcher dispatcher,
            Agenda agenda,
            DamagedIndexes damage) {
        this.access = access;
        this.life = life;
        this.turns = turns;
        this.dispatcher = dispatcher;
        this.agenda = agenda;
        this.damage = damage;
    }

    /** Returns null while the socket is full or a disk read is pending. The get is then retried in a later round. */
    public @Nullable Event get(Channel channel, Request.Get request) {
        Queue queue = access.require(channel, request.queue(), Right.READ);
        if (!channel.connection().peer().hasRoom()) {
            return null;
        }
        life.renewLease(queue);
        // A get can unblock other messages, so the queue runs again afterwards.
        agenda.touch(queue);
        int parked = 0;
        do {
            turns.take(queue);
            if (parked++ == MAX_PARKED_PER_ROUND) {
                agenda.defer(queue);
                return null;
            }
        } while (dispatcher.parkBlockedHead(queue));
        damage.requireReadable(queue);
        if (queue.hasReady()) {
            return dispatcher.get(channel, queue, request.autoAck());
        }
        return turns.awaitsDisk(queue) ? null : new Event.NothingToGet();
    }
}
