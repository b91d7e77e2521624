package dev.waypost.engine.route;

import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.topology.Topology;

/** What is needed to route a message that has no publisher to refuse it to: a dead letter, or a due message. */
public record Routing(
        Topology topology,
        Queues queues,
        Router router,
        Enqueuer enqueuer,
        Delays delays,
        Detours detours,
        Alarms alarms) {}
