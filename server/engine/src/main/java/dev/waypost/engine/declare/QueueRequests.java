package dev.waypost.engine.declare;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.budget.FairShare;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Names;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import org.jspecify.annotations.Nullable;

/** Declares, inspects, purges and deletes queues for clients. */
public final class QueueRequests {
    private final Topology topology;
    private final Queues queues;
    private final QueueAccess access;
    private final QueueLife life;
    private final Audiences audiences;
    private final DirectReplies replies;
    private final Names names;
    private final int maxQueues;

    public QueueRequests(
            Topology topology,
            Queues queues,
            QueueAccess access,
            QueueLife life,
            Audiences audiences,
            DirectReplies replies,
            Names names,
            int maxQueues) {
        this.topology = topology;
        this.queues = queues;
        this.access = access;
        this.life = life;
        this.audiences = audiences;
        this.replies = replies;
        this.names = names;
        this.maxQueues = maxQueues;
    }

    /** Null while the bindings to a former queue of this name are being removed. */
    public @Nullable Event declare(Channel channel, Request.DeclareQueue request) {
        QueueDeclaration wanted =
                QueueTypes.withDefault(request.queue(), channel.host().profile());
        if (wanted.name().startsWith(DirectReplies.QUEUE)) {
            return inspectReplyAddress(channel, wanted.name());
        }
        if (wanted.name().isEmpty()) {
            String name = names.unguessable("amq.gen-");
            channel.permission().requireOnQueue(Right.CONFIGURE, name);
            return status(channel, create(channel, wanted.named(name)));
        }
        channel.permission().requireOnQueue(Right.CONFIGURE, wanted.name());
        Exchanges.checkNotReserved(Resource.queue(wanted.name(), channel.host().name()));
        Queue existing = access.find(channel, wanted.name());
        if (existing == null) {
            return life.postponesDeclaring(channel.host(), wanted.name())
                    ? null
                    : status(channel, create(channel, wanted));
        }
        checkSame(wanted, existing);
        Soundness.check(wanted, channel.host().name());
        return status(channel, existing);
    }

    public Event inspect(Channel channel, Request.InspectQueue request) {
        return request.name().startsWith(DirectReplies.QUEUE)
                ? inspectReplyAddress(channel, request.name())
                : status(channel, access.require(channel, request.name()));
    }

    public Event purge(Channel channel, Request.PurgeQueue request) {
        Queue queue = access.require(channel, request.name(), Right.READ);
        requireAtMost(
                request.maxMessages(), queue.queuedCount(), queue.resource().toString());
        Event answer = new Event.Removed(queue.queuedCount());
        queues.purge(queue);
        return answer;
    }

    public Event delete(Channel channel, Request.DeleteQueue request) {
        channel.permission().requireOnQueue(Right.CONFIGURE, channel.expandQueueName(request.name()));
        Queue queue = access.find(channel, request.name());
        if (queue == null) {
            return new Event.Removed(0);
        }
        if (request.ifEmpty() && queue.queuedCount() > 0) {
            throw Refusal.preconditionFailed(queue.resource() + " not empty");
        }
        if (request.ifUnused() && audiences.consumerCount(queue) > 0) {
            throw Refusal.preconditionFailed(queue.resource() + " in use");
        }
        requireAtMost(request.maxMessages(), messagesIn(queue), queue.resource().toString());
        Event answer = new Event.Removed(queue.queuedCount());
        life.delete(queue);
        return answer;
    }

    /** How many messages deleting the queue would drop. */
    public static long messagesIn(Queue queue) {
        return queue.queuedCount() + queue.out().size();
    }

    public static void requireAtMost(long maxMessages, long messages, String holder) {
        if (messages > maxMessages) {
            throw Refusal.preconditionFailed("%s would lose %d messages, and not at most %d, so it was left as it is"
                    .formatted(holder, messages, maxMessages));
        }
    }

    private Queue create(Channel channel, QueueDeclaration wanted) {
        Resource resource = Resource.queue(wanted.name(), channel.host().name());
        String deadLetterExchange =
                Soundness.check(wanted, channel.host().name()).deadLetterExchange();
        if (deadLetterExchange != null) {
            channel.permission().requireOnQueue(Right.READ, wanted.name());
            channel.permission().requireOnExchange(Right.WRITE, deadLetterExchange);
        }
        requireRoom(channel.host(), wanted, resource);
        Queue queue = queues.declare(channel.host().name(), wanted);
        if (wanted.exclusive()) {
            access.own(queue, channel.connection());
        }
        return queue;
    }

    private void requireRoom(VirtualHost host, QueueDeclaration wanted, Resource resource) {
        int count = queues.count();
        if (!FairShare.allowsOneMore(maxQueues, count, queues.countIn(host.name()), topology.hostCount())) {
            throw Refusal.preconditionFailed(
                    "cannot declare %s: %s".formatted(resource, FairShare.reached("max-queues", maxQueues, count)));
        }
        host.memory().require(Queue.memoryBytes(host.name(), wanted), () -> "declare " + resource);
    }

    private static void checkSame(QueueDeclaration wanted, Queue existing) {
        QueueDeclaration current = existing.declaration();
        if (wanted.exclusive() != current.exclusive()) {
            throw QueueAccess.locked(existing);
        }
        Equivalence equivalence = new Equivalence(existing.resource());
        equivalence
                .field("durable", wanted.durable(), current.durable())
                .field("auto_delete", wanted.autoDelete(), current.autoDelete())
                .arguments(QueueSettings.REPEATED_ARGUMENTS, wanted.arguments(), current.arguments());
        QueueTypes.checkSame(wanted, current, equivalence);
    }

    private Event status(Channel channel, Queue queue) {
        life.renewLease(queue);
        channel.rememberDeclared(queue.name());
        return new Event.QueueStatus(queue.name(), queue.queuedCount(), audiences.consumerCount(queue));
    }

    /** Lets an RPC server ask whether the client that it would reply to is still connected. */
    private Event inspectReplyAddress(Channel channel, String address) {
        if (!replies.exists(channel.host(), address)) {
            throw Refusal.notFound(Resource.queue(address, channel.host().name()));
        }
        return new Event.QueueStatus(address, 0, 1);
    }
}
