package dev.waypost.engine.declare;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardEvent;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.QueueAccess;
import org.jspecify.annotations.Nullable;

/** Declares, inspects, purges and deletes queues for clients. */
public record QueueRequests(EngineContext context, PolicyChanges policies) {
    /** Null while the bindings to a former queue of this name are being removed, or its policy is being found. */
    public @Nullable Event declare(Channel channel, Request.DeclareQueue request) {
        QueueDeclaration wanted =
                QueueTypes.withDefault(request.queue(), channel.host().metadata());
        if (wanted.name().startsWith(DirectReplies.QUEUE)) {
            return inspectReplyAddress(channel, wanted.name());
        }
        if (!context.shards.decidesMetadata()
                && context.queues.find(channel.host().name(), wanted.name()) == null) {
            return new ShardEvent.Redirected();
        }
        if (wanted.name().isEmpty()) {
            String name = context.names.randomName("amq.gen-");
            channel.permission().requireOnQueue(AccessRight.CONFIGURE, name);
            return status(channel, create(channel, wanted.named(name)));
        }
        channel.permission().requireOnQueue(AccessRight.CONFIGURE, wanted.name());
        ExchangeRequests.checkNotReserved(
                ResourceName.queue(wanted.name(), channel.host().name()));
        Queue existing = context.queueAccess.find(channel, wanted.name());
        if (existing == null) {
            return context.queueLifecycle.mustWaitToDeclare(channel.host(), wanted.name())
                            || policies.mustWaitToDeclare(channel.host(), QueueTypes.kindOf(wanted), wanted.name())
                    ? null
                    : status(channel, create(channel, wanted));
        }
        checkSame(wanted, existing);
        DeclarationValidator.INSTANCE.check(wanted, channel.host().name());
        return status(channel, existing);
    }

    public Event inspect(Channel channel, Request.InspectQueue request) {
        return request.name().startsWith(DirectReplies.QUEUE)
                ? inspectReplyAddress(channel, request.name())
                : status(channel, context.queueAccess.require(channel, request.name()));
    }

    public Event purge(Channel channel, Request.PurgeQueue request) {
        Queue queue = context.queueAccess.require(channel, request.name(), AccessRight.READ);
        Refusal.requireAtMost(
                request.maxMessages(), queue.queuedCount(), queue.resource().toString());
        Event answer = new Event.Removed(queue.queuedCount());
        context.queues.purge(queue);
        return answer;
    }

    public Event delete(Channel channel, Request.DeleteQueue request) {
        channel.permission().requireOnQueue(AccessRight.CONFIGURE, channel.expandQueueName(request.name()));
        Queue queue = context.queueAccess.find(channel, request.name());
        if (queue == null) {
            return new Event.Removed(0);
        }
        if (request.ifEmpty() && queue.queuedCount() > 0) {
            throw Refusal.preconditionFailed(queue.resource() + " not empty");
        }
        if (request.ifUnused() && context.consumers.consumerCount(queue) > 0) {
            throw Refusal.preconditionFailed(queue.resource() + " in use");
        }
        Refusal.requireAtMost(
                request.maxMessages(), messagesIn(queue), queue.resource().toString());
        Event answer = new Event.Removed(queue.queuedCount());
        context.queueLifecycle.delete(queue);
        return answer;
    }

    /** How many messages deleting the queue would drop. */
    public static long messagesIn(Queue queue) {
        return queue.queuedCount() + queue.unacked().size();
    }

    private Queue create(Channel channel, QueueDeclaration wanted) {
        ResourceName resource = ResourceName.queue(wanted.name(), channel.host().name());
        String deadLetterExchange = DeclarationValidator.INSTANCE
                .check(wanted, channel.host().name())
                .deadLetterExchange();
        if (deadLetterExchange != null) {
            channel.permission().requireOnQueue(AccessRight.READ, wanted.name());
            channel.permission().requireOnExchange(AccessRight.WRITE, deadLetterExchange);
        }
        requireRoom(channel.host(), wanted, resource);
        Queue queue = context.queues.declare(channel.host().name(), wanted);
        if (wanted.exclusive()) {
            context.queueAccess.setOwner(queue, channel.connection());
        }
        if (channel.connection().isMultiplexed()) {
            context.queues.place(queue, new QueuePlacement(context).shardFor(queue));
        }
        return queue;
    }

    private void requireRoom(VirtualHost host, QueueDeclaration wanted, ResourceName resource) {
        int limit = context.limits.maxQueues();
        int count = context.queues.count();
        if (!FairShare.allowsOneMore(limit, count, context.queues.countIn(host.name()), context.topology.hostCount())) {
            throw Refusal.preconditionFailed(
                    "cannot declare %s: %s".formatted(resource, FairShare.reached("max-queues", limit, count)));
        }
        host.memory().require(Queue.memoryBytes(host.name(), wanted), () -> "declare " + resource);
    }

    private static void checkSame(QueueDeclaration wanted, Queue existing) {
        QueueDeclaration current = existing.declaration();
        if (wanted.exclusive() != current.exclusive()) {
            throw QueueAccess.locked(existing);
        }
        RedeclarationCheck check = new RedeclarationCheck(existing.resource());
        check.field("durable", wanted.durable(), current.durable())
                .field("auto_delete", wanted.autoDelete(), current.autoDelete())
                .arguments(QueueSettings.REPEATED_ARGUMENTS, wanted.arguments(), current.arguments());
        QueueTypes.checkSame(wanted, current, check);
    }

    private Event status(Channel channel, Queue queue) {
        context.queueLifecycle.renewLease(queue);
        channel.rememberDeclared(queue.name());
        return new Event.QueueStatus(queue.name(), queue.queuedCount(), context.consumers.consumerCount(queue));
    }

    /** Lets an RPC server ask whether the client that it would reply to is still connected. */
    private Event inspectReplyAddress(Channel channel, String address) {
        if (!context.replies.exists(channel.host(), address)) {
            throw Refusal.notFound(ResourceName.queue(address, channel.host().name()));
        }
        return new Event.QueueStatus(address, 0, 1);
    }
}
