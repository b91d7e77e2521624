package dev.waypost.cluster;

import dev.waypost.broker.cluster.Address;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.folder.Borrower;
import dev.waypost.cluster.folder.Identity;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.wire.Link;
import dev.waypost.cluster.wire.Purpose;
import dev.waypost.store.codec.Encoder;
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
final class Joining {
    private static final Logger LOG = LoggerFactory.getLogger(Joining.class);

    private final ClusterSettings settings;
    private final NodeFolder folder;
    private final Raft.Wiring wiring;

    /** A failure that retrying will not fix. */
    static final class Impossible extends IOException {
        private static final long serialVersionUID = 1;

        Impossible(String reason) {
            super(reason);
        }
    }

    Joining(Premises premises) {
        this.settings = premises.cluster();
        this.folder = premises.folder();
        this.wiring = premises.wiring();
    }

    /** Tries once, blocking. Returns when the folder has an identity, or throws with what the node is waiting for. */
    void attempt() throws IOException {
        SortedMap<String, Status> others = new TreeMap<>();
        IOException silence = null;
        for (var peer : settings.peers().entrySet()) {
            try {
                if (!peer.getKey().equals(settings.node())) {
                    others.put(peer.getKey(), Status.ask(wiring.switchboard(), peer.getKey(), peer.getValue()));
                }
            } catch (IOException failure) {
                silence = new IOException(
                        "%s at %s: %s".formatted(peer.getKey(), peer.getValue(), failure.getMessage()), failure);
            }
        }
        if (others.values().stream().anyMatch(Status::isInCluster)) {
            join(others.values());
        } else if (silence != null) {
            // The unreachable peer may be the only survivor of a cluster, so no new cluster may be founded.
            throw silence;
        } else {
            found(others);
        }
    }

    /** Blocks until a whole snapshot has arrived. */
    Mark borrowFrom(String leader, Identity identity) throws IOException {
        Address address = wiring.addresses().require(leader);
        try (Link link = wiring.switchboard()
                .call(leader, address, Purpose.COPY, new Encoder())
                .link()) {
            LOG.info("copying the data of {}", leader);
            return Borrower.borrow(link, identity, folder);
        }
    }

    private void join(Collection<Status> others) throws IOException {
        if (folder.hasJournal()) {
            throw new Impossible(("the peers have a cluster already, and the data folder %s is not part of it: a node"
                            + " joins with an empty folder")
                    .formatted(folder.data()));
        }
        Status led = others.stream()
                .filter(status -> !status.leader().isEmpty() && !status.leader().equals(settings.node()))
                .findFirst()
                .orElseThrow(() -> new IOException("the cluster has no leader"));
        wiring.addresses().learn(led.leader(), Address.parse(led.leaderAddress()));
        borrowFrom(led.leader(), new Identity(UUID.fromString(led.cluster()), settings.node(), false));
        folder.replaceWithIncoming();
    }

    private void found(SortedMap<String, Status> others) throws IOException {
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
            throw new Impossible("a node with an empty data folder needs other peers than itself");
        }
        String founder = withData.isEmpty() ? settings.peers().firstKey() : withData.first();
        if (!founder.equals(settings.node())) {
            throw new IOException(founder + " is to found the cluster");
        }
        LOG.info("founding a cluster of {}", String.join(", ", settings.peers().keySet()));
        folder.save(Mark.first(founder, wiring.addresses().require(founder)));
        folder.save(new Identity(UUID.randomUUID(), founder, others.size() > 0));
    }
}
