package dev.waypost.cluster.repair;

import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The other nodes, as the replicas that this node's store repairs itself from. Thread-safe. */
public final class PeerReplicas {
    private final PeerConnector connector;
    private final Supplier<Set<String>> otherMembers;
    private final Map<String, PeerReplica> byName = new ConcurrentHashMap<>();

    public PeerReplicas(PeerConnector connector, Supplier<Set<String>> otherMembers) {
        this.connector = connector;
        this.otherMembers = otherMembers;
    }

    public Replicas replicas() {
        return new Replicas(this::mostReliableFirst);
    }

    /** How many requests to a node have got no answer so far. */
    public long failuresOf(String name) {
        return replicaOn(name).failures();
    }

    boolean isEmpty() {
        return otherMembers.get().isEmpty();
    }

    private List<ReplicaReader> mostReliableFirst() {
        return otherMembers.get().stream()
                .map(name -> Map.entry(failuresOf(name), replicaOn(name)))
                .sorted(Map.Entry.comparingByKey())
                .<ReplicaReader>map(Map.Entry::getValue)
                .toList();
    }

    private PeerReplica replicaOn(String name) {
        return byName.computeIfAbsent(name, unused -> new PeerReplica(name, connector));
    }
}
