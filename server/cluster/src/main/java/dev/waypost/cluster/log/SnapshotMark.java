package dev.waypost.cluster.log;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A committed entry of the replicated log, with all that a node needs to go on after it. No unit is unfinished there,
 * and no change of members.
 *
 * @param address the journal's end after that entry
 */
public record SnapshotMark(long term, long index, long address, SortedMap<String, NodeAddress> members) {
    /** Where a cluster begins: as its founder alone, with whatever the founder's journal holds. */
    public static SnapshotMark first(String founder, NodeAddress founderAddress, long journalEnd) {
        return new SnapshotMark(1, 1, journalEnd, new TreeMap<>(Map.of(founder, founderAddress)));
    }

    public static SnapshotMark read(Decoder in) {
        return new SnapshotMark(in.number(), in.number(), in.number(), Members.readAddresses(in));
    }

    public Encoder write() {
        return Members.writeAddresses(
                members, new Encoder().number(term).number(index).number(address));
    }
}
