package dev.waypost.engine.session;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.RunnableQueues;
import java.util.List;
import java.util.Optional;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.Object2IntCounterMap;
import org.jspecify.annotations.Nullable;

/** The consumers of every queue, and their totals for the limit on consumers. */
public final class ConsumerRegistry {
    private final RunnableQueues runnableQueues;
    private final Long2ObjectHashMap<QueueConsumers> byQueueId = new Long2ObjectHashMap<>();

    private final Object2IntCounterMap<String> consumerCountsByHost = new Object2IntCounterMap<>(0);
    private int consumerCount;

    public ConsumerRegistry(QueueRegistry queues, RunnableQueues runnableQueues) {
        this.runnableQueues = runnableQueues;
        queues.onDeletion(this::cancelAllOf);
        queues.onReconfiguration(queue -> Optional.ofNullable(find(queue)).ifPresent(QueueConsumers::settingsChanged));
    }

    /** Null if the queue has never had a consumer. */
    public @Nullable QueueConsumers find(Queue queue) {
        return byQueueId.get(queue.id());
    }

    public QueueConsumers of(Queue queue) {
        return byQueueId.computeIfAbsent(queue.id(), unused -> new QueueConsumers(queue, runnableQueues));
    }

    /** Whether this shard serves the queue, and knows all of its messages and consumers. */
    public boolean isComplete(Queue queue) {
        QueueConsumers consumers = queue.place().moveCount() == 0 ? null : find(queue);
        return queue.isLocal() && !queue.place().isArriving() && (consumers == null || !consumers.awaitsMoved());
    }

    public int consumerCount(Queue queue) {
        QueueConsumers consumers = find(queue);
        return consumers == null ? 0 : consumers.size();
    }

    /** Over all queues. */
    public int consumerCount() {
        return consumerCount;
    }

    public int consumerCount(String host) {
        return consumerCountsByHost.get(host);
    }

    public void add(Subscription subscription) {
        subscription.consumers().add(subscription);
        count(subscription, 1);
    }

    public void remove(Subscription subscription) {
        if (!subscription.isCancelled()) {
            count(subscription, -1);
        }
        subscription.consumers().remove(subscription);
    }

    private void count(Subscription subscription, int change) {
        consumerCount += change;
        consumerCountsByHost.addAndGet(subscription.channel().host().name(), change);
        subscription.channel().connection().count(subscription, change);
    }

    private void cancelAllOf(Queue queue) {
        QueueConsumers consumers = byQueueId.remove(queue.id());
        for (Subscription subscription : consumers == null ? List.<Subscription>of() : consumers.subscriptions()) {
            remove(subscription);
            if (subscription.channel().login().wantsCancelNotice()) {
                subscription.channel().send(new Event.ConsumerCancelled(subscription.tag()));
            }
        }
    }
}
