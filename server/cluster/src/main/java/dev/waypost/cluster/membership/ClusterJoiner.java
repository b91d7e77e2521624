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
import dev.waypost.cluster.peer.PeerReply;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a data folder a member of a cluster. If no peer is in a cluster yet, one of them founds it alone. Every other
 * node starts from a snapshot of the leader's folder. So does a node with an emptied disk, which therefore casts no
 * vote until it has every entry that it may have acknowledged before.
 */
public record ClusterJoiner(ClusterSettings settings, NodeFolder folder, PeerConnector connector, PeerMonitor peers) {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterJoiner.class);

    /** A failure that retrying will not fix. */
    public static final class PermanentFailure extends IOException {
        PermanentFailure(String reason) {
            super(reason);
        }
    }

    /** Tries once, blocking. Returns when the folder has an identity, or throws with what the node is waiting for. */
    public void attempt() throws IOException {
        List<IOException> unreachable = new ArrayList<>();
        SortedMap<String, NodeStatus> others = askPeers(unreachable);
        if (others.values().stream().anyMatch(NodeStatus::isInCluster)) {
            join(others.values());
        } else if (!unreachable.isEmpty()) {
            // The unreachable peer may be the only survivor of a cluster, so no new cluster may be founded.
            throw unreachable.get(unreachable.size() - 1);
        } else {
            foundCluster(others);
        }
    }

    /** For a member that is far behind. Blocks until a whole snapshot has arrived. */
    public SnapshotMark fetchSnapshotFrom(String leader, NodeIdentity identity) throws IOException {
        return fetchSnapshot(leader, identity, false);
    }

    /** For a member whose folder cannot be opened, while it takes no part in Raft. Tries once, blocking. */
    public void replaceDamagedFolder() throws IOException {
        replaceFolder(askPeers(new ArrayList<>()).values());
    }

    private SortedMap<String, NodeStatus> askPeers(List<IOException> unreachable) {
        SortedMap<String, NodeStatus> others = new TreeMap<>();
        for (var peer : settings.peers().entrySet()) {
            try {
                if (!peer.getKey().equals(settings.node())) {
                    others.put(peer.getKey(), peers.requireStatusOf(peer.getKey()));
                }
            } catch (IOException failure) {
                unreachable.add(new IOException(
                        "%s at %s: %s".formatted(peer.getKey(), peer.getValue(), failure.getMessage()), failure));
            }
        }
        return others;
    }

    /** {@code hasLostEntries}: the node may once have acknowledged entries that it no longer has. */
    private SnapshotMark fetchSnapshot(String leader, NodeIdentity identity, boolean hasLostEntries)
            throws IOException {
        Future<PeerReply> reply = connector.callAsync(leader, LinkPurpose.COPY, new Encoder().flag(hasLostEntries));
        try (PeerLink link =
                PeerLink.await(reply, PeerConnector.TIMEOUT.multipliedBy(2)).link()) {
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
        replaceFolder(others);
    }

    private void replaceFolder(Collection<NodeStatus> others) throws IOException {
        int level = others.stream().mapToInt(NodeStatus::featureLevel).max().orElse(0);
        if (level > settings.maxFeatureLevel()) {
            throw new PermanentFailure(FeatureLevels.tooOld("this node", settings.maxFeatureLevel(), level));
        }
        NodeStatus led = others.stream()
                .filter(status -> !status.leader().isEmpty() && !status.leader().equals(settings.node()))
                .findFirst()
                .orElseThrow(() -> new IOException("the cluster has no leader"));
        connector.addresses().learn(led.leader(), NodeAddress.parse(led.leaderAddress()));
        fetchSnapshot(led.leader(), new NodeIdentity(UUID.fromString(led.cluster()), settings.node(), false), true);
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
        folder.found(founder, connector.addresses().require(founder));
        folder.save(new NodeIdentity(UUID.randomUUID(), founder, others.size() > 0));
    }
}
