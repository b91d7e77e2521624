package dev.waypost.cluster.peer;

import dev.waypost.broker.cluster.NodeAddress;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Where the other nodes are. This node's own {@code peers} setting wins over what the cluster has recorded. */
public final class PeerAddresses {
    private final Map<String, NodeAddress> configured;
    private final Map<String, NodeAddress> learnt = new ConcurrentHashMap<>();

    PeerAddresses(Map<String, NodeAddress> configured) {
        this.configured = configured;
    }

    public void learn(String name, NodeAddress address) {
        learnt.put(name, address);
    }

    public @Nullable NodeAddress find(String name) {
        return configured.getOrDefault(name, learnt.get(name));
    }

    public NodeAddress require(String name) throws IOException {
        NodeAddress address = find(name);
        if (address == null) {
            throw new IOException("no address is known for " + name + ": add it to peers");
        }
        return address;
    }
}
