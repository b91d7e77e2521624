package dev.waypost.engine.delivery;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.PrefetchLimits;
import dev.waypost.engine.session.Subscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Handles {@code basic.qos}, which clients use in two ways. Clients written for RabbitMQ send it just before a consume,
 * and mean that consumer only. Clients that follow the specification, such as Celery, send it later and mean the
 * running consumers. So it applies to running consumers unless a consume follows at once.
 */
public final class PrefetchHandler {
    private static final long CONSUME_FOLLOWS_WITHIN_MILLIS = 250;

    private final EngineClock clock;
    private final DeadlineQueue<Channel> awaitingConsume;
    private int rotation;

    PrefetchHandler(EngineClock clock) {
        this.clock = clock;
        this.awaitingConsume = clock.deadlines(this::applyToRunningConsumers);
    }

    public Event set(Channel channel, Request.SetPrefetch request) {
        PrefetchLimits prefetch = channel.prefetch();
        if (request.wholeChannel()) {
            prefetch.limitChannel(request.count());
        } else {
            prefetch.limitEachConsumer(request.count());
            if (awaitingConsume.clear(channel) || prefetch.appliesToRunningConsumers()) {
                applyToRunningConsumers(channel);
            } else if (!channel.subscriptions().isEmpty()) {
                awaitConsume(channel);
            }
        }
        wakeRoundRobin(channel);
        return Event.DONE;
    }

    /** Wakes the consumers of a connection that can take deliveries again. */
    public Event drained(Connection connection) {
        rotated(connection.channels()).forEach(this::wakeRoundRobin);
        return Event.DONE;
    }

    public boolean awaitsConsume(Channel channel) {
        return awaitingConsume.contains(channel);
    }

    /** Applies the channel's limit to its running consumers shortly, unless another consumer starts first. */
    public void awaitConsume(Channel channel) {
        awaitingConsume.set(channel, clock.nowMillis() + CONSUME_FOLLOWS_WITHIN_MILLIS);
    }

    public Event consumerStarted(Channel channel) {
        awaitingConsume.clear(channel);
        return Event.DONE;
    }

    /** No loan outlasts its request, so none lies idle here while another shard has a message for the channel. */
    public Event lend(Channel channel, int count, Runnable runWokenQueues) {
        channel.prefetch().lend(count);
        wakeRoundRobin(channel);
        runWokenQueues.run();
        channel.prefetch().endLoan();
        return Event.DONE;
    }

    /** The first consumer woken may take all the room that they share, so a different one is first each time. */
    void wakeRoundRobin(Channel channel) {
        Map<String, Subscription> subscriptions = channel.subscriptions();
        List<Subscription> order = List.copyOf(subscriptions.values());
        order.forEach(subscription -> subscription.consumers().wake(subscription));
        if (order.size() > 1 && !channel.needsLoan()) {
            subscriptions.remove(order.get(0).tag());
            subscriptions.put(order.get(0).tag(), order.get(0));
        }
    }

    private List<Channel> rotated(List<Channel> channels) {
        List<Channel> order = new ArrayList<>(channels);
        Collections.rotate(order, rotation++);
        return order;
    }

    private void applyToRunningConsumers(Channel channel) {
        channel.prefetch().applyToRunningConsumers();
        channel.markChanged();
        channel.subscriptions()
                .values()
                .forEach(running -> running.setPrefetch(channel.prefetch().perConsumer()));
        wakeRoundRobin(channel);
    }
}
