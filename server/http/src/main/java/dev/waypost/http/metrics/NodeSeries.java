package dev.waypost.http.metrics;

import dev.waypost.broker.Version;
import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.broker.cluster.ResourceUsage;
import dev.waypost.broker.cluster.SingleNodeMembership;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.WorkMemory;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The series that every node of a cluster has of its own process. */
public record NodeSeries(
        ClientBudgets budgets,
        ResourceAlarms resources,
        @Nullable ClusterRpc cluster) {
    void write(PrometheusWriter out, boolean isLeader) throws IOException {
        out.info("waypost_build", "The broker's version", "version", Version.CURRENT);
        Runtime jvm = Runtime.getRuntime();
        out.gauge(
                "waypost_heap_used_bytes",
                "The JVM's heap in use, garbage included",
                jvm.totalMemory() - jvm.freeMemory());
        out.gauge("waypost_heap_max_bytes", "The most that it can grow to", jvm.maxMemory());
        writeBudgets(out);
        writeResources(out);

        String node = cluster == null ? SingleNodeMembership.NAME : cluster.node();
        boolean hasLeader = isLeader || (cluster != null && cluster.leader() != null);
        out.gauge("waypost_cluster_node_is_leader", "1 if this node leads", isLeader ? 1 : 0, "node", node);
        out.gauge("waypost_cluster_node_has_leader", "1 if it knows a leader", hasLeader ? 1 : 0, "node", node);
    }

    private void writeResources(PrometheusWriter out) throws IOException {
        ResourceUsage own = resources.ownUsage();
        if (own != null) {
            out.gauge("waypost_disk_free_bytes", "Free space on the data folder's disk", own.freeDiskBytes());
            out.gauge("waypost_disk_free_limit_bytes", "The setting min-free-disk", own.minFreeDiskBytes());
            out.gauge("waypost_disk_alarm", "1 while this node is low on disk", own.isLowOnDisk() ? 1 : 0);
        }
        PrometheusWriter.PerItem<Map.Entry<String, ResourceUsage>> members = out.perItem(
                List.copyOf(resources.usageByNode().entrySet()), member -> Labels.of("member", member.getKey()));
        members.gauge(
                "waypost_cluster_member_low_disk",
                "1 while its disk blocks all publishers",
                member -> member.getValue().isLowOnDisk() ? 1 : 0);
        members.gauge(
                "waypost_cluster_member_low_memory",
                "1 while its memory blocks all publishers",
                member -> member.getValue().isLowOnMemory() ? 1 : 0);
    }

    private void writeBudgets(PrometheusWriter out) throws IOException {
        WorkMemory memory = budgets.memory();
        out.gauge("waypost_work_memory_used_bytes", "Memory for clients' work in progress", memory.usedBytes());
        out.gauge("waypost_work_memory_limit_bytes", "The setting max-work-memory", memory.limitBytes());
        out.counter(
                "waypost_work_memory_closed_clients",
                "Connections and requests that were ended for it",
                memory.closedCount());
        out.gauge(
                "waypost_client_descriptors_used",
                "File descriptors of clients and webhooks",
                budgets.descriptors().openCount());
        out.gauge(
                "waypost_client_descriptors_limit",
                "How many they may have",
                budgets.descriptors().limit());
    }
}
