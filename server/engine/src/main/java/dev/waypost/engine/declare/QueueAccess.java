package dev.waypost.engine.declare;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the queue that a request names, and reserves an exclusive queue for the connection that declared it. */
public final class QueueAccess {
    private final Queues queues;
    private final Map<Queue, Connection> owners = new HashMap<>();

    public QueueAccess(Queues queues) {
        this.queues = queues;
        queues.onDeletion(this::disown);
    }

    /** The permission is checked first, so that a refusal does not reveal whether the queue exists. */
    public Queue require(Channel channel, String name, Right right) {
        channel.permission().requireOnQueue(right, channel.expandQueueName(name));
        return require(channel, name);
    }

    Queue require(Channel channel, String name) {
        Queue queue = find(channel, name);
        if (queue == null) {
            throw Refusal.notFound(
                    Resource.queue(channel.expandQueueName(name), channel.host().name()));
        }
        return queue;
    }

    @Nullable
    Queue find(Channel channel, String name) {
        Queue queue = queues.find(channel.host().name(), channel.expandQueueName(name));
        if (queue != null && queue.declaration().exclusive() && owners.get(queue) != channel.connection()) {
            throw locked(queue);
        }
        return queue;
    }

    void own(Queue queue, Connection connection) {
        owners.put(queue, connection);
        connection.exclusiveQueues().add(queue);
    }

    /** Gives a queue that the broker has declared to the owner of an exclusive queue. The caller has to delete it. */
    public void ownLike(Queue queue, Queue exclusive) {
        owners.put(queue, Objects.requireNonNull(owners.get(exclusive)));
    }

    public boolean haveOneOwner(Queue queue, Queue exclusive) {
        return owners.get(queue) == owners.get(exclusive);
    }

    static Refusal locked(Queue queue) {
        return ReplyCode.RESOURCE_LOCKED.because("cannot obtain exclusive access to locked " + queue.resource()
                + ". It could be originally declared on another connection or the exclusive property value does not"
                + " match that of the original declaration.");
    }

    private void disown(Queue queue) {
        Connection owner = owners.remove(queue);
        if (owner != null) {
            owner.exclusiveQueues().remove(queue);
        }
    }
}
