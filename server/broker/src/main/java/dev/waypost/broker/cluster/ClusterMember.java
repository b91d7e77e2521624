package dev.waypost.broker.cluster;

import java.util.Locale;

/**
 * One node of a cluster.
 *
 * @param address where other nodes reach it; empty for a node on its own
 * @param lag how many entries of the replicated log it lacks
 */
public record ClusterMember(String name, String address, Role role, long lag) {
    public enum Role {
        LEADER,
        FOLLOWER,
        /** Catching up, and not voting yet. */
        JOINING,
        UNREACHABLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
