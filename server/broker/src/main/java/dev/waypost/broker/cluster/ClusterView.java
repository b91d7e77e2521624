package dev.waypost.broker.cluster;

import java.util.List;

/** The members of a cluster, by name. */
public record ClusterView(String leader, List<ClusterMember> members) {
    /** How many more nodes may fail before the majority is lost. */
    public int spareNodes() {
        return voters() - count(ClusterMember.Role.UNREACHABLE) - (voters() / 2 + 1);
    }

    /** A node that is joining has no vote yet. */
    public int voters() {
        return members.size() - count(ClusterMember.Role.JOINING);
    }

    private int count(ClusterMember.Role role) {
        return (int) members.stream().filter(member -> member.role() == role).count();
    }
}
