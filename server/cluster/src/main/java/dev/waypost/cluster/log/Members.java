package dev.waypost.cluster.log;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The nodes that vote, by name.
 *
 * @param former empty unless the members are changing, when a decision needs a majority of these too
 */
public record Members(SortedMap<String, NodeAddress> current, SortedMap<String, NodeAddress> former) {
    public Members(SortedMap<String, NodeAddress> current) {
        this(current, Collections.emptySortedMap());
    }

    public boolean areChanging() {
        return !former.isEmpty();
    }

    public boolean include(String name) {
        return current.containsKey(name) || former.containsKey(name);
    }

    /** The current and the former ones. */
    public SortedMap<String, NodeAddress> all() {
        SortedMap<String, NodeAddress> all = new TreeMap<>(former);
        all.putAll(current);
        return all;
    }

    public boolean isMajority(Predicate<String> counts) {
        return current.keySet().stream().filter(counts).count() > current.size() / 2;
    }

    public static SortedMap<String, NodeAddress> readAddresses(Decoder in) {
        SortedMap<String, NodeAddress> addresses = new TreeMap<>();
        for (long left = in.number(); left > 0; left--) {
            addresses.put(in.text(), NodeAddress.parse(in.text()));
        }
        return addresses;
    }

    public static Encoder writeAddresses(Map<String, NodeAddress> addresses, Encoder out) {
        return out.list(
                addresses.entrySet(),
                (member, same) ->
                        out.text(member.getKey()).text(member.getValue().toString()));
    }

    static Members read(Decoder in) {
        return new Members(readAddresses(in), readAddresses(in));
    }

    void write(Encoder out) {
        writeAddresses(former, writeAddresses(current, out));
    }
}
