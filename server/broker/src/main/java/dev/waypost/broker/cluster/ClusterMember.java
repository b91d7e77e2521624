package dev.waypost.broker.cluster;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One node of a cluster.
 *
 * @param address where other nodes reach it; empty for a node on its own
 * @param lag how many entries of the replicated log it lacks
 * @param maxFeatureLevel the highest that its version follows; 0 while it does not answer
 * @param usage null while it does not answer
 */
public record ClusterMember(
        String name,
        String address,
        Role role,
        long lag,
        int maxFeatureLevel,
        @Nullable ResourceUsage usage) {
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
