package dev.waypost.engine.session;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import java.util.List;
import java.util.Optional;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.Object2IntCounterMap;
import org.jspecify.annotations.Nullable;

/** The consumers of every queue, and their totals for the limit on consumers. */
public final class Audiences {
    private final Agenda agenda;
    private final Long2ObjectHashMap<Audience> byQueueId = new Long2ObjectHashMap<>();

    private final Object2IntCounterMap<String> consumerCountsByHost = new Object2IntCounterMap<>(0);
    private int consumerCount;

    public Audiences(Queues queues, Agenda agenda) {
        this.agenda = agenda;
        queues.onDeletion(this::dismiss);
        queues.onReconfiguration(queue -> Optional.ofNullable(find(queue)).ifPresent(Audience::reconsider));
    }

    /** Null if the queue has never had a consumer. */
    public @Nullable Audience find(Queue queue) {
        return byQueueId.get(queue.id());
    }

    public Audience of(Queue queue) {
        return byQueueId.computeIfAbsent(queue.id(), unused -> new Audience(queue, agenda));
    }

    public int consumerCount(Queue queue) {
        Audience audience = find(queue);
        return audience == null ? 0 : audience.size();
    }

    /** Over all queues. */
    public int consumerCount() {
        return consumerCount;
    }

    public int consumerCount(String host) {
        return consumerCountsByHost.get(host);
    }

    public void add(Subscription subscription) {
        subscription.audience().add(subscription);
        count(subscription, 1);
    }

    public void remove(Subscription subscription) {
        if (!subscription.isCancelled()) {
            count(subscription, -1);
        }
        subscription.audience().remove(subscription);
    }

    private void count(Subscription subscription, int change) {
        consumerCount += change;
        consumerCountsByHost.addAndGet(subscription.channel().host().name(), change);
        subscription.channel().connection().count(subscription, change);
    }

    private void dismiss(Queue queue) {
        Audience audience = byQueueId.remove(queue.id());
        for (Subscription subscription : audience == null ? List.<Subscription>of() : audience.members()) {
            remove(subscription);
            if (subscription.channel().login().wantsCancelNotice()) {
                subscription.channel().send(new Event.ConsumerCancelled(subscription.tag()));
            }
        }
    }
}
