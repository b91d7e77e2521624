package dev.waypost.engine.dispatch;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Prefetch;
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
public final class Prefetches {
    private static final long CONSUME_FOLLOWS_WITHIN_MILLIS = 250;

    private final Schedule schedule;
    private final Deadlines<Channel> undecided;
    private int rotation;

    public Prefetches(Schedule schedule) {
        this.schedule = schedule;
        this.undecided = schedule.deadlines(this::reachRunningConsumers);
    }

    public Event set(Channel channel, Request.SetPrefetch request) {
        Prefetch prefetch = channel.prefetch();
        if (request.wholeChannel()) {
            prefetch.limitChannel(request.count());
        } else {
            prefetch.limitEachConsumer(request.count());
            if (undecided.clear(channel) || prefetch.reachesRunningConsumers()) {
                reachRunningConsumers(channel);
            } else if (!channel.subscriptions().isEmpty()) {
                undecided.set(channel, schedule.nowMillis() + CONSUME_FOLLOWS_WITHIN_MILLIS);
            }
        }
        wakeInTurn(channel);
        return Event.DONE;
    }

    /** Wakes the consumers of a connection that can take deliveries again. */
    public Event drained(Connection connection) {
        inTurn(connection.channels()).forEach(this::wakeInTurn);
        return Event.DONE;
    }

    void consumerStarted(Channel channel) {
        undecided.clear(channel);
    }

    /** The first consumer woken may take all the room that they share, so a different one is first each time. */
    void wakeInTurn(Channel channel) {
        Map<String, Subscription> subscriptions = channel.subscriptions();
        List<Subscription> order = List.copyOf(subscriptions.values());
        order.forEach(subscription -> subscription.audience().wake(subscription));
        if (order.size() > 1) {
            subscriptions.remove(order.get(0).tag());
            subscriptions.put(order.get(0).tag(), order.get(0));
        }
    }

    private List<Channel> inTurn(List<Channel> channels) {
        List<Channel> order = new ArrayList<>(channels);
        Collections.rotate(order, rotation++);
        return order;
    }

    private void reachRunningConsumers(Channel channel) {
        channel.prefetch().reachRunningConsumers();
        channel.subscriptions()
                .values()
                .forEach(running -> running.setPrefetch(channel.prefetch().perConsumer()));
        wakeInTurn(channel);
    }
}
