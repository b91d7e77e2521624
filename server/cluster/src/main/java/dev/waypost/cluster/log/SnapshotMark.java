package dev.waypost.cluster.log;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The metadata of a Raft snapshot: an entry of the log, with all that a node needs to resume after it. Saving a mark
 * copies no state. It only requires that the journal is synced up to that entry.
 */
public record SnapshotMark(
        long term, long index, BatchAssembler.ResumePoint point, SortedMap<String, NodeAddress> members) {
    /** Before the first entry of a cluster, which begins as its founder alone. */
    public static SnapshotMark first(String founder, NodeAddress address) {
        return new SnapshotMark(0, -1, BatchAssembler.ResumePoint.START, new TreeMap<>(Map.of(founder, address)));
    }

    public static SnapshotMark read(Decoder in) {
        long term = in.number();
        long index = in.number() - 1;
        BatchAssembler.ResumePoint point = new BatchAssembler.ResumePoint(in.number() - 1, in.number(), in.number());
        SortedMap<String, NodeAddress> members = new TreeMap<>();
        in.list(member -> Map.entry(member.text(), NodeAddress.parse(member.text())))
                .forEach(member -> members.put(member.getKey(), member.getValue()));
        return new SnapshotMark(term, index, point, members);
    }

    public Encoder write() {
        return new Encoder()
                .number(term)
                .number(index + 1)
                .number(point.epoch() + 1)
                .number(point.sequence())
                .number(point.address())
                .list(members.keySet(), (name, out) -> out.text(name).text(String.valueOf(members.get(name))));
    }
}
