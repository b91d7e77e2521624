package dev.waypost.http.metrics;

import dev.waypost.broker.Version;
import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.SingleNodeMembership;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.WorkMemory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The series that every node of a cluster has of its own process. */
public record NodeSeries(ClientBudgets budgets, @Nullable ClusterRpc cluster) {
    void write(PrometheusWriter out, boolean isLeader) throws IOException {
        out.info("waypost_build", "The broker's version", "version", Version.CURRENT);
        Runtime jvm = Runtime.getRuntime();
        out.gauge(
                "waypost_heap_used_bytes",
                "The JVM's heap in use, garbage included",
                jvm.totalMemory() - jvm.freeMemory());
        out.gauge("waypost_heap_max_bytes", "The most that it can grow to", jvm.maxMemory());
        writeBudgets(out);

        String node = cluster == null ? SingleNodeMembership.NAME : cluster.node();
        boolean hasLeader = isLeader || (cluster != null && cluster.leader() != null);
        out.gauge("waypost_cluster_node_is_leader", "1 if this node leads", isLeader ? 1 : 0, "node", node);
        out.gauge("waypost_cluster_node_has_leader", "1 if it knows a leader", hasLeader ? 1 : 0, "node", node);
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
