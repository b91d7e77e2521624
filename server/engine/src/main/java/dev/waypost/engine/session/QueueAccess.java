package dev.waypost.engine.session;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the queue that a request names, and reserves an exclusive queue for the connection that declared it. */
public final class QueueAccess {
    private final QueueRegistry queues;
    private final ConsumerRegistry consumers;
    private final Map<Queue, Connection> owners = new HashMap<>();

    public QueueAccess(QueueRegistry queues, ConsumerRegistry consumers) {
        this.consumers = consumers;
        this.queues = queues;
        queues.onDeletion(this::removeOwner);
    }

    /** The permission is checked first, so that a refusal does not reveal whether the queue exists. */
    public Queue require(Channel channel, String name, AccessRight right) {
        channel.permission().requireOnQueue(right, channel.expandQueueName(name));
        return require(channel, name);
    }

    public Queue require(Channel channel, String name) {
        Queue queue = find(channel, name);
        if (queue == null) {
            throw Refusal.notFound(ResourceName.queue(
                    channel.expandQueueName(name), channel.host().name()));
        }
        return queue;
    }

    @Nullable
    public Queue find(Channel channel, String name) {
        Queue queue = queues.find(channel.host().name(), channel.expandQueueName(name));
        if (queue != null && queue.declaration().exclusive() && owners.get(queue) != channel.connection()) {
            throw locked(queue);
        }
        return queue;
    }

    /** Whether the queue is moving here, so that a request for it has to be tried again in a later round. */
    public boolean isArriving(Channel channel, String name) {
        Queue queue = queues.find(channel.host().name(), name.isEmpty() ? channel.lastDeclaredQueue() : name);
        return queue != null && queue.shard() == queue.place().own() && !consumers.isComplete(queue);
    }

    /** Whether another shard has the queue. */
    public boolean isElsewhere(Channel channel, String name) {
        Queue queue = queues.find(channel.host().name(), name.isEmpty() ? channel.lastDeclaredQueue() : name);
        if (queue == null || queue.isLocal()) {
            return false;
        }
        if (!channel.connection().isMultiplexed()) {
            // Its requests have been waiting here since before there was another shard.
            throw ReplyCode.CONNECTION_FORCED.because("shards have been added: connect again");
        }
        return true;
    }

    public void setOwner(Queue queue, Connection connection) {
        owners.put(queue, connection);
        connection.exclusiveQueues().add(queue);
        connection.recorder().reserved(queue);
    }

    /** Gives a queue that the broker has declared to the owner of an exclusive queue. */
    public void copyOwner(Queue queue, Queue exclusive) {
        setOwner(queue, Objects.requireNonNull(owners.get(exclusive)));
    }

    public boolean haveSameOwner(Queue queue, Queue exclusive) {
        return owners.get(queue) == owners.get(exclusive);
    }

    public static Refusal locked(Queue queue) {
        return ReplyCode.RESOURCE_LOCKED.because("cannot obtain exclusive access to locked " + queue.resource()
                + ". It could be originally declared on another connection or the exclusive property value does not"
                + " match that of the original declaration.");
    }

    private void removeOwner(Queue queue) {
        Connection owner = owners.remove(queue);
        if (owner != null) {
            owner.exclusiveQueues().remove(queue);
        }
    }
}
