package dev.waypost.engine.api.view;

import dev.waypost.engine.api.definition.HostMetadata;

/**
 * An immutable snapshot of a virtual host.
 *
 * @param id never used for another host, even of the same name
 * @param prepared messages that wait for a two-phase decision, and are still being checked
 * @param undecided messages that still wait for a decision after their last check
 */
public record HostView(
        long id,
        String name,
        HostMetadata metadata,
        int exchanges,
        int queues,
        long delayed,
        long prepared,
        long undecided,
        MessageCounters counters) {
    /** With the messages that another shard has of the same host. */
    public HostView plus(HostView other) {
        return new HostView(
                id,
                name,
                metadata,
                exchanges,
                queues,
                delayed + other.delayed,
                prepared + other.prepared,
                undecided + other.undecided,
                counters.plus(other.counters));
    }
}
