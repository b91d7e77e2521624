package dev.waypost.engine.feature.delay;

import dev.waypost.engine.feature.AlarmRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.routing.Enqueuer;
import dev.waypost.engine.routing.Router;

/** What is needed to route a message that has no publisher to refuse it to: a dead letter, or a due message. */
public record RoutingContext(
        Topology topology,
        QueueRegistry queues,
        Router router,
        Enqueuer enqueuer,
        DelayedMessages delays,
        DelayedHops delayedHops,
        AlarmRegistry alarms) {}
