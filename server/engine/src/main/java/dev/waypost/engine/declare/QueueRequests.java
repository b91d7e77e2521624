package dev.waypost.engine.declare;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.ConsumerRegistry;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.engine.session.NameGenerator;
import dev.waypost.engine.session.QueueAccess;
import dev.waypost.engine.session.QueueLifecycle;
import org.jspecify.annotations.Nullable;

/** Declares, inspects, purges and deletes queues for clients. */
public final class QueueRequests {
    private final Topology topology;
    private final QueueRegistry queues;
    private final QueueAccess access;
    private final QueueLifecycle lifecycle;
    private final ConsumerRegistry consumerRegistry;
    private final DirectReplies replies;
    private final NameGenerator nameGenerator;
    private final PolicyChanges policies;
    private final int maxQueues;

    public QueueRequests(EngineContext context, PolicyChanges policies) {
        this.policies = policies;
        this.topology = context.topology;
        this.queues = context.queues;
        this.access = context.queueAccess;
        this.lifecycle = context.queueLifecycle;
        this.consumerRegistry = context.consumers;
        this.replies = context.replies;
        this.nameGenerator = context.names;
        this.maxQueues = context.limits.maxQueues();
    }

    /** Null while the bindings to a former queue of this name are being removed, or its policy is being found. */
    public @Nullable Event declare(Channel channel, Request.DeclareQueue request) {
        QueueDeclaration wanted =
                QueueTypes.withDefault(request.queue(), channel.host().metadata());
        if (wanted.name().startsWith(DirectReplies.QUEUE)) {
            return inspectReplyAddress(channel, wanted.name());
        }
        if (wanted.name().isEmpty()) {
            String name = nameGenerator.randomName("amq.gen-");
            channel.permission().requireOnQueue(AccessRight.CONFIGURE, name);
            return status(channel, create(channel, wanted.named(name)));
        }
        channel.permission().requireOnQueue(AccessRight.CONFIGURE, wanted.name());
        ExchangeRequests.checkNotReserved(
                ResourceName.queue(wanted.name(), channel.host().name()));
        Queue existing = access.find(channel, wanted.name());
        if (existing == null) {
            return lifecycle.mustWaitToDeclare(channel.host(), wanted.name())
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
                : status(channel, access.require(channel, request.name()));
    }

    public Event purge(Channel channel, Request.PurgeQueue request) {
        Queue queue = access.require(channel, request.name(), AccessRight.READ);
        Refusal.requireAtMost(
                request.maxMessages(), queue.queuedCount(), queue.resource().toString());
        Event answer = new Event.Removed(queue.queuedCount());
        queues.purge(queue);
        return answer;
    }

    public Event delete(Channel channel, Request.DeleteQueue request) {
        channel.permission().requireOnQueue(AccessRight.CONFIGURE, channel.expandQueueName(request.name()));
        Queue queue = access.find(channel, request.name());
        if (queue == null) {
            return new Event.Removed(0);
        }
        if (request.ifEmpty() && queue.queuedCount() > 0) {
            throw Refusal.preconditionFailed(queue.resource() + " not empty");
        }
        if (request.ifUnused() && consumerRegistry.consumerCount(queue) > 0) {
            throw Refusal.preconditionFailed(queue.resource() + " in use");
        }
        Refusal.requireAtMost(
                request.maxMessages(), messagesIn(queue), queue.resource().toString());
        Event answer = new Event.Removed(queue.queuedCount());
        lifecycle.delete(queue);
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
        Queue queue = queues.declare(channel.host().name(), wanted);
        if (wanted.exclusive()) {
            access.setOwner(queue, channel.connection());
        }
        return queue;
    }

    private void requireRoom(VirtualHost host, QueueDeclaration wanted, ResourceName resource) {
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
        RedeclarationCheck check = new RedeclarationCheck(existing.resource());
        check.field("durable", wanted.durable(), current.durable())
                .field("auto_delete", wanted.autoDelete(), current.autoDelete())
                .arguments(QueueSettings.REPEATED_ARGUMENTS, wanted.arguments(), current.arguments());
        QueueTypes.checkSame(wanted, current, check);
    }

    private Event status(Channel channel, Queue queue) {
        lifecycle.renewLease(queue);
        channel.rememberDeclared(queue.name());
        return new Event.QueueStatus(queue.name(), queue.queuedCount(), consumerRegistry.consumerCount(queue));
    }

    /** Lets an RPC server ask whether the client that it would reply to is still connected. */
    private Event inspectReplyAddress(Channel channel, String address) {
        if (!replies.exists(channel.host(), address)) {
            throw Refusal.notFound(ResourceName.queue(address, channel.host().name()));
        }
        return new Event.QueueStatus(address, 0, 1);
    }
}
