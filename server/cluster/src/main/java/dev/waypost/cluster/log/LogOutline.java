package dev.waypost.cluster.log;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;

/**
 * What the replicated log has beside the journal: where it starts, and its entries without batches. Those cannot be in
 * the journal, whose addresses only the leader's engine gives out.
 */
public record LogOutline(SnapshotMark start, List<ReplicatedEntry> entries) {
    public static LogOutline read(Decoder in) {
        return new LogOutline(
                SnapshotMark.read(in),
                in.list(entry -> ReplicatedEntry.of(entry.number(), entry.number(), entry.optional(Members::read))));
    }

    public Encoder write() {
        return start.write()
                .list(
                        entries,
                        (entry, out) -> out.number(entry.term())
                                .number(entry.index())
                                .optional(entry.members(), Members::write));
    }
}
