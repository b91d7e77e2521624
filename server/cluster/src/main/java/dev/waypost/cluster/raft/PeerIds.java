package dev.waypost.cluster.raft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.util.Endpoint;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.peer.PeerAddresses;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How SOFAJRaft names nodes. It gets only their names, in the place of hosts, since an address may change and may
 * differ from one node's view to another's.
 */
final class PeerIds {
    /** So that no name reads as one of the library's special hosts. */
    private static final String PREFIX = "@";

    private PeerIds() {}

    static PeerId of(String name) {
        return new PeerId(PREFIX + name, 1);
    }

    static List<PeerId> of(Map<String, NodeAddress> members) {
        return members.keySet().stream().map(PeerIds::of).toList();
    }

    static String nameOf(Endpoint endpoint) {
        return endpoint.getIp().substring(PREFIX.length());
    }

    static String nameOf(String peerId) {
        return nameOf(PeerId.parsePeer(peerId).getEndpoint());
    }

    /** Their addresses must have been learnt. */
    static SortedMap<String, NodeAddress> withAddresses(@Nullable List<PeerId> peers, PeerAddresses addresses) {
        SortedMap<String, NodeAddress> members = new TreeMap<>();
        for (PeerId peer : peers == null ? List.<PeerId>of() : peers) {
            String name = nameOf(peer.getEndpoint());
            members.put(name, requireNonNull(addresses.find(name), name));
        }
        return members;
    }
}
