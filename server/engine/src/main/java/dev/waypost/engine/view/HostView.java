package dev.waypost.engine.view;

import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.topology.HostProfile;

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
        HostProfile profile,
        int exchanges,
        int queues,
        long delayed,
        long prepared,
        long undecided,
        Tally tally) {}
