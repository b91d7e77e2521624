package dev.waypost.http.metrics;

import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.http.metrics.PrometheusWriter.Labelled;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** The cluster as its leader sees it. A follower serves the first two series itself, and nothing else. */
final class ClusterSeries {
    private ClusterSeries() {}

    static void write(ClusterView view, PrometheusWriter out) throws IOException {
        out.gauge("waypost_cluster_node_is_leader", "1 if this node leads", 1, "node", view.leader());
        out.gauge("waypost_cluster_node_has_leader", "1 if it knows a leader", 1, "node", view.leader());
        out.gauge(
                "waypost_cluster_member_role",
                "1 for the role that the member has, 0 for the others",
                view.members().stream().flatMap(ClusterSeries::roles).toList(),
                hasIt -> hasIt ? 1 : 0);
        List<Labelled<ClusterMember>> members = view.members().stream()
                .map(member -> Labelled.of(member, "member", member.name()))
                .toList();
        out.gauge(
                "waypost_cluster_member_lag",
                "Entries of the replicated log that it lacks",
                members,
                ClusterMember::lag);
    }

    private static Stream<Labelled<Boolean>> roles(ClusterMember member) {
        return Stream.of(ClusterMember.Role.values())
                .map(role -> Labelled.of(member.role() == role, "member", member.name(), "role", role.toString()));
    }
}
