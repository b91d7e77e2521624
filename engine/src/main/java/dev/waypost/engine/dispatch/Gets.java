package dev.waypost.engine.dispatch;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import org.jspecify.annotations.Nullable;

/** Answers {@code basic.get}. */
public final class Gets {
    private final QueueAccess access;
    private final QueueLife life;
    private final Turns turns;
    private final Dispatcher dispatcher;
    private final Agenda agenda;

    public Gets(QueueAccess access, QueueLife life, Turns turns, Dispatcher dispatcher, Agenda agenda) {
        this.access = access;
        this.life = life;
        this.turns = turns;
        this.dispatcher = dispatcher;
        this.agenda = agenda;
    }

    /** Null while the socket is full or the message is on its way from disk. Ask again in a later round. */
    public @Nullable Event get(Channel channel, Request.Get request) {
        Queue queue = access.require(channel, request.queue());
        if (!channel.connection().peer().hasRoom()) {
            return null;
        }
        life.renewLease(queue);
        turns.take(queue);
        // The message behind this one may be due to expire.
        agenda.touch(queue);
        return dispatcher.get(channel, queue, request.autoAck());
    }
}
