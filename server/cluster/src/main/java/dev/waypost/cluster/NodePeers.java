package dev.waypost.cluster;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.cluster.membership.NodeStatus;
import dev.waypost.cluster.membership.PeerListener;
import dev.waypost.cluster.membership.PeerMonitor;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.replica.LeaderEvents;
import io.netty.channel.EventLoop;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a node and its peers know of each other. It makes this node's status from what other threads have published,
 * since the network's thread must wait for no disk, and counts the live members' disk and memory into the alarms.
 */
final class NodePeers implements PeerListener {
    final PeerMonitor monitor;
    final ResourceAlarms alarms;

    private final long incarnation = new SecureRandom().nextLong() >>> 1;
    private final ClusterSettings settings;
    private final PeerConnector connector;
    private final LeaderEvents leaders;
    private final boolean hadDataAtStart;
    private volatile Set<String> members = Set.of();
    private volatile int featureLevel;

    NodePeers(
            ClusterSettings settings, PeerConnector connector, EventLoop loop, LeaderEvents leaders, boolean hasData) {
        this.settings = settings;
        this.connector = connector;
        this.leaders = leaders;
        this.hadDataAtStart = hasData;
        this.alarms = new ResourceAlarms(settings.node());
        this.monitor = new PeerMonitor(connector, loop, this::ownStatus);
        monitor.addListener(this);
        setMembers(Set.of(), Set.of());
    }

    /**
     * A node that knows no members yet watches its configured peers.
     *
     * @param candidates are about to be added: they count for the feature level, and raise no alarm
     */
    void setMembers(Set<String> current, Set<String> candidates) {
        Set<String> watched = new HashSet<>(current.isEmpty() ? settings.peers().keySet() : current);
        watched.addAll(candidates);
        watched.remove(settings.node());
        members = current;
        monitor.watch(watched);
    }

    void setFeatureLevel(int level) {
        featureLevel = level;
    }

    @Override
    public void onStatus(String node, NodeStatus status) {
        alarms.update(node, members.contains(node) ? status.usage() : null);
    }

    @Override
    public void onReset(String node) {
        alarms.update(node, null);
    }

    private NodeStatus ownStatus() {
        String leader = leaders.leader();
        NodeAddress address = leader == null ? null : connector.addresses().find(leader);
        return new NodeStatus(
                incarnation,
                connector.cluster(),
                hadDataAtStart,
                List.copyOf(settings.peers().keySet()),
                leader == null || address == null ? "" : leader,
                String.valueOf(address),
                featureLevel,
                settings.maxFeatureLevel(),
                alarms.ownUsage());
    }
}
