package dev.waypost.engine.routing;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.Outbox;
import dev.waypost.engine.storage.ShardNotice;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives the broker the {@link SystemQueues} that it needs. Only the shard of the metadata can declare one, so on any
 * other the first message for such a queue waits until it has been asked for and has arrived.
 */
public final class SystemQueueAccess {
    private final Topology topology;
    private final QueueRegistry queues;
    private final ShardRegistry shards;
    private final Outbox outbox;
    private final Set<ShardNotice> asked = new HashSet<>();
    private final Set<MessageStore.Reader> waiting = new LinkedHashSet<>();

    public SystemQueueAccess(Topology topology, QueueRegistry queues, ShardRegistry shards, Outbox outbox) {
        this.topology = topology;
        this.queues = queues;
        this.shards = shards;
        this.outbox = outbox;
    }

    /** For a queue that belongs on this shard. Null if it does not exist yet; the reader is then woken to ask again. */
    public @Nullable Queue findOrDeclare(String host, QueueDeclaration wanted, MessageStore.Reader reader) {
        return findOrDeclare(host, wanted, shards.own(), reader);
    }

    /** The same for the queue that all shards share. */
    public @Nullable Queue unroutable(String host, MessageStore.Reader reader) {
        QueueDeclaration wanted = new QueueDeclaration(SystemQueues.UNROUTABLE, true, false, false, FieldTable.EMPTY);
        return findOrDeclare(host, wanted, Shards.METADATA, reader);
    }

    /** On the shard of the metadata, for another shard. */
    public void declare(ShardNotice.SystemQueueWanted wanted) {
        VirtualHost host = topology.findHost(wanted.hostId());
        if (host != null) {
            int countBefore = queues.count();
            Queue queue = queues.findOrDeclareSystemQueue(host.name(), wanted.declaration());
            if (queues.count() > countBefore) {
                queues.place(queue, wanted.shard());
            }
        }
    }

    /** Call when a copy of the metadata has gained or lost a queue. */
    public void queuesChanged() {
        asked.clear();
        waiting.forEach(MessageStore.Reader::wake);
        waiting.clear();
    }

    private @Nullable Queue findOrDeclare(String host, QueueDeclaration wanted, int shard, MessageStore.Reader reader) {
        if (shards.decidesMetadata()) {
            return queues.findOrDeclareSystemQueue(host, wanted);
        }
        QueueDeclaration usable = queues.usableSystemQueue(host, wanted);
        Queue queue = queues.find(host, usable.name());
        if (queue == null || !queue.isSystemQueue()) {
            ShardNotice notice =
                    new ShardNotice.SystemQueueWanted(topology.host(host).id(), usable, shard);
            if (asked.add(notice)) {
                outbox.send(Shards.METADATA, notice);
            }
        }
        if (queue == null) {
            waiting.add(reader);
        }
        return queue;
    }
}
