package dev.waypost.engine.view;

import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.topology.HostProfile;

/**
 * A virtual host at one moment.
 *
 * @param id never used for another host, even of the same name
 * @param prepared messages that wait for a decision, and are still asked about
 * @param undecided those that wait for one after their last check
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
