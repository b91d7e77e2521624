package dev.waypost.engine.admin;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.admin.MessageAdmin;
import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.view.BlockedKey;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.api.view.QueueSummary;
import dev.waypost.engine.feature.deadletter.Redriver;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the queue that an operator names, and passes the request on to the class that carries it out. */
public record MessageOperations(
        QueueRegistry queues,
        MessageLister lister,
        Resender resender,
        Redriver redriver,
        DelayedMessages delays,
        JobScheduler jobs)
        implements MessageAdmin {
    @Override
    public @Nullable QueueSummary findQueue(String host, String name) {
        Queue queue = queues.find(host, name);
        return queue == null ? null : summaryOf(queue);
    }

    @Override
    public QueueSummary requireQueue(String host, String name) {
        return summaryOf(queues.require(host, name));
    }

    @Override
    public @Nullable QueueSummary findDeadQueue(String host, String name) {
        Queue dead = queues.findDeadQueue(queues.require(host, name));
        return dead == null ? null : summaryOf(dead);
    }

    @Override
    public List<QueueSummary> queuesFrom(long id, int limit) {
        return queues.fromId(id).limit(limit).map(MessageOperations::summaryOf).toList();
    }

    @Override
    public MessageListing listQueue(String host, String name, Set<ListedMessage.Status> statuses) {
        return lister.list(withoutCopies(Stream.ofNullable(queues.find(host, name))), statuses);
    }

    @Override
    public Supplier<MessageListing> listHost(String host, Set<ListedMessage.Status> statuses) {
        return lister.listInTurns(host, withoutCopies(queues.inHost(host).stream()), statuses, jobs);
    }

    @Override
    public List<BlockedKey> mostBlockedKeys(String host, String queue, int limit) {
        return lister.mostBlockedKeys(queues.require(host, queue), limit);
    }

    @Override
    public void resend(String host, String queue, Message message, long address, List<byte[]> parts, ActorRef by) {
        resender.resend(queues.require(host, queue), message, address, parts, by);
    }

    @Override
    public boolean isQueued(long queueId, QueuedMessage message) {
        Queue queue = queues.find(queueId);
        return queue != null && queue.isLocal() && queue.isQueued(message);
    }

    @Override
    public boolean redrive(long queueId, QueuedMessage queued, Message letter, ActorRef by) {
        return redriver.redrive(requireNonNull(queues.find(queueId)), queued, letter, by);
    }

    @Override
    public boolean discard(long queueId, QueuedMessage queued, ActorRef by) {
        Queue queue = queues.find(queueId);
        return queue != null && redriver.discard(queue, queued, by);
    }

    @Override
    public boolean isCancelledOrReleased(PendingDelay delay) {
        return delays.isCancelledOrReleased(delay);
    }

    @Override
    public boolean wasReleased(PendingDelay delay) {
        return delays.wasReleased(delay);
    }

    @Override
    public boolean endDelay(PendingDelay delay, boolean cancel, ActorRef by) {
        return delays.endEarly(delay, cancel, by);
    }

    @Override
    public void purgeAllQueues() {
        queues.fromId(0).filter(Queue::isLocal).toList().forEach(queues::purge);
    }

    private static List<Queue> withoutCopies(Stream<Queue> some) {
        return some.filter(queue -> !queue.place().isCopy()).toList();
    }

    private static QueueSummary summaryOf(Queue queue) {
        return new QueueSummary(
                queue.id(),
                queue.shard(),
                queue.host(),
                queue.name(),
                queue.declaration().exclusive(),
                queue.settings().history(),
                queue.deadLetterCount());
    }
}
