package dev.waypost.bench.survival;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.ProcessCluster;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/**
 * Keeps one {@link NonReconnectingClient} on each node. A client is replaced only when its own node has been lost, or a
 * guarantee to it has been broken, so most live through several faults.
 */
public final class NonReconnectingClients implements AutoCloseable {
    private final ProcessCluster cluster;
    private final int perSecond;
    private final int limitSeconds;
    private final Violations violations;
    private final Map<NodeProcess, NonReconnectingClient> clients = new LinkedHashMap<>();
    private final Set<NodeProcess> cleanedUp = new HashSet<>();
    private List<NodeProcess> hosts = List.of();
    private int survivals;
    private int losses;

    /** {@code limitSeconds} is how long a lost node's deliveries may stay away. */
    public NonReconnectingClients(ProcessCluster cluster, int perSecond, int limitSeconds, Violations violations) {
        this.cluster = cluster;
        this.perSecond = perSecond;
        this.limitSeconds = limitSeconds;
        this.violations = violations;
    }

    /** Until this is called there are no clients, and the other methods check nothing. */
    public void start() throws IOException, TimeoutException {
        hosts = cluster.nodes();
        for (NodeProcess node : hosts) {
            try (Connection connection = node.connect()) {
                PartialBodies.prepareDownload(connection.createChannel(), downloadsOf(node));
            }
        }
    }

    public void beforeFault() throws IOException, InterruptedException, TimeoutException {
        for (NodeProcess node : hosts) {
            NonReconnectingClient client = clients.get(node);
            if (client == null) {
                client = new NonReconnectingClient(node.newFactory(), downloadsOf(node), perSecond, violationsOn(node));
                clients.put(node, client);
            }
            client.beforeFault();
        }
    }

    /** While the fault lasts. */
    public void expectTrafficWithout(List<NodeProcess> victims) throws InterruptedException {
        for (var each : clients.entrySet()) {
            if (!victims.contains(each.getKey())) {
                each.getValue().expectTraffic();
            }
        }
    }

    /** While the fault lasts, so the lost nodes can do nothing toward it. */
    public void expectCleanUpAfter(List<NodeProcess> lost, Stopwatch sinceLoss)
            throws IOException, InterruptedException, TimeoutException {
        for (NodeProcess node : lost) {
            expectCleanUp(node, cluster.others(lost).get(0), sinceLoss);
        }
    }

    /** Once the cluster is whole again. */
    public void afterFault(List<NodeProcess> victims) throws IOException, InterruptedException, TimeoutException {
        for (NodeProcess node : hosts) {
            NonReconnectingClient client = requireNonNull(clients.get(node));
            if (cleanedUp.contains(node)) {
                client.expectClosed();
            } else if (victims.contains(node) && !client.hasSurvived()) {
                expectCleanUp(node, node, new Stopwatch());
            } else {
                client.expectEverythingKept();
                survivals += client.isBroken() ? 0 : 1;
            }
            if (cleanedUp.remove(node) || client.isBroken()) {
                clients.remove(node);
                client.close();
            }
        }
    }

    @Override
    public void close() {
        clients.values().forEach(NonReconnectingClient::close);
    }

    @Override
    public String toString() {
        return "clients that never reconnect kept everything %,d times, and were lost with their node %,d times"
                .formatted(survivals, losses);
    }

    private void expectCleanUp(NodeProcess lost, NodeProcess through, Stopwatch sinceLoss)
            throws IOException, InterruptedException, TimeoutException {
        NonReconnectingClient client = clients.get(lost);
        if (client == null) {
            return;
        }
        Connection connection = through.connect();
        try {
            client.expectCleanUp(new LossObserver(connection, sinceLoss, limitSeconds, violationsOn(lost)));
        } finally {
            connection.abort();
        }
        cleanedUp.add(lost);
        losses++;
    }

    private Violations violationsOn(NodeProcess node) {
        return (guarantee, evidence) -> violations.add(guarantee, "on node " + node + ": " + evidence);
    }

    private static String downloadsOf(NodeProcess node) {
        return "downloads-" + node;
    }
}
