package dev.waypost.cluster.membership;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.folder.NodeIdentity;
import dev.waypost.cluster.folder.SnapshotReceiver;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import java.io.IOException;
import java.util.Collection;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a data folder a member of a cluster. If no peer is in a cluster yet, one of them founds it alone. Every other
 * node starts from a snapshot of the leader's folder. So does a node with an emptied disk, which therefore casts no
 * vote until it has every entry that it may have acknowledged before.
 */
public record ClusterJoiner(ClusterSettings settings, NodeFolder folder, PeerConnector connector) {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterJoiner.class);

    /** A failure that retrying will not fix. */
    public static final class PermanentFailure extends IOException {
        PermanentFailure(String reason) {
            super(reason);
        }
    }

    /** Tries once, blocking. Returns when the folder has an identity, or throws with what the node is waiting for. */
    public void attempt() throws IOException {
        SortedMap<String, NodeStatus> others = new TreeMap<>();
        IOException unreachable = null;
        for (var peer : settings.peers().entrySet()) {
            try {
                if (!peer.getKey().equals(settings.node())) {
                    others.put(peer.getKey(), NodeStatus.request(connector, peer.getKey()));
                }
            } catch (IOException failure) {
                unreachable = new IOException(
                        "%s at %s: %s".formatted(peer.getKey(), peer.getValue(), failure.getMessage()), failure);
            }
        }
        if (others.values().stream().anyMatch(NodeStatus::isInCluster)) {
            join(others.values());
        } else if (unreachable != null) {
            // The unreachable peer may be the only survivor of a cluster, so no new cluster may be founded.
            throw unreachable;
        } else {
            foundCluster(others);
        }
    }

    /** Blocks until a whole snapshot has arrived. */
    public SnapshotMark fetchSnapshotFrom(String leader, NodeIdentity identity) throws IOException {
        try (PeerLink link = connector.call(leader, LinkPurpose.COPY).link()) {
            LOG.info("copying the data of {}", leader);
            return SnapshotReceiver.receive(link, identity, folder);
        }
    }

    private void join(Collection<NodeStatus> others) throws IOException {
        if (folder.hasJournal()) {
            throw new PermanentFailure(
                    ("the peers have a cluster already, and the data folder %s is not part of it: a node"
                                    + " joins with an empty folder")
                            .formatted(folder.data()));
        }
        NodeStatus led = others.stream()
                .filter(status -> !status.leader().isEmpty() && !status.leader().equals(settings.node()))
                .findFirst()
                .orElseThrow(() -> new IOException("the cluster has no leader"));
        connector.addresses().learn(led.leader(), NodeAddress.parse(led.leaderAddress()));
        fetchSnapshotFrom(led.leader(), new NodeIdentity(UUID.fromString(led.cluster()), settings.node(), false));
        folder.replaceWithIncoming();
    }

    private void foundCluster(SortedMap<String, NodeStatus> others) throws IOException {
        SortedSet<String> withData = new TreeSet<>(folder.hasJournal() ? Set.of(settings.node()) : Set.of());
        for (var other : others.entrySet()) {
            if (!settings.peers().keySet().equals(Set.copyOf(other.getValue().peers()))) {
                throw new IOException("%s has other peers: %s"
                        .formatted(other.getKey(), other.getValue().peers()));
            }
            if (other.getValue().hasData()) {
                withData.add(other.getKey());
            }
        }
        if (withData.size() > 1) {
            throw new IOException("only one node can bring its data into a new cluster, but %s have some"
                    .formatted(String.join(" and ", withData)));
        }
        if (others.isEmpty() && withData.isEmpty()) {
            // It may be the emptied first node of a cluster that has grown since.
            throw new PermanentFailure("a node with an empty data folder needs other peers than itself");
        }
        String founder = withData.isEmpty() ? settings.peers().firstKey() : withData.first();
        if (!founder.equals(settings.node())) {
            throw new IOException(founder + " is to found the cluster");
        }
        LOG.info("founding a cluster of {}", String.join(", ", settings.peers().keySet()));
        folder.save(SnapshotMark.first(founder, connector.addresses().require(founder)));
        folder.save(new NodeIdentity(UUID.randomUUID(), founder, others.size() > 0));
    }
}
