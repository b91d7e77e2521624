package dev.waypost.cluster.wire;

import dev.waypost.broker.cluster.Address;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Where the other nodes are. This node's own {@code peers} setting wins over what the cluster has recorded. */
public final class AddressBook {
    private final Map<String, Address> configured;
    private final Map<String, Address> learnt = new ConcurrentHashMap<>();

    public AddressBook(Map<String, Address> configured) {
        this.configured = configured;
    }

    public void learn(String name, Address address) {
        learnt.put(name, address);
    }

    public @Nullable Address find(String name) {
        return configured.getOrDefault(name, learnt.get(name));
    }

    public Address require(String name) throws IOException {
        Address address = find(name);
        if (address == null) {
            throw new IOException("no address is known for " + name + ": add it to peers");
        }
        return address;
    }
}
