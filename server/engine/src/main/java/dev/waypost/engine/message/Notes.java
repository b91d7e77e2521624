package dev.waypost.engine.message;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the broker keeps with a message that no client sees. Most messages have none.
 *
 * @param parts the blobs that hold a split body, in order
 * @param furtherKeys the routing keys from CC and BCC, which dead-lettering uses again
 * @param deadLettered the header {@code x-death} is the broker's own, not one that a client sent back
 * @param origin for a copy, the address at which the message was first published; otherwise 0
 * @param hold null unless the message was delayed or prepared
 * @param transactionId empty unless it was prepared
 * @param lineage for a dead letter, what its deaths so far imply
 */
public record Notes(
        List<Extent> parts,
        List<String> furtherKeys,
        boolean deadLettered,
        long origin,
        @Nullable Hold hold,
        String transactionId,
        Lineage lineage) {
    static final Notes NONE = new Notes(List.of(), List.of(), false, 0, null, "", Lineage.NONE);

    static Notes read(Decoder in) {
        List<Extent> parts = in.list(Extent::read);
        List<String> furtherKeys = in.list(Decoder::text);
        boolean deadLettered = in.flag();
        long origin = in.number();
        Hold hold = in.flag() ? new Hold(in.number(), in.list(Decoder::number)) : null;
        String transactionId = in.text();
        Lineage lineage = in.hasMore() ? new Lineage(in.number(), in.number(), in.flag()) : Lineage.NONE;
        if (hold != null && in.hasMore()) {
            hold = new Hold(hold.hostId(), hold.queueIds(), in.text());
        }
        return new Notes(parts, furtherKeys, deadLettered, origin, hold, transactionId, lineage);
    }

    /** The address at which the message that is stored at this one was first published. */
    public long originOr(long address) {
        return origin == 0 ? address : origin;
    }

    public Notes withFurtherKeys(List<String> keys) {
        return new Notes(parts, keys, deadLettered, origin, hold, transactionId, lineage);
    }

    /** For a copy of the message that is stored at this address. */
    public Notes copiedFrom(long address) {
        return new Notes(parts, furtherKeys, deadLettered, originOr(address), null, transactionId, Lineage.NONE);
    }

    public Notes afterDeadLettering() {
        return new Notes(parts, furtherKeys, true, origin, hold, transactionId, lineage);
    }

    public Notes withLineage(Lineage changed) {
        return new Notes(parts, furtherKeys, deadLettered, origin, hold, transactionId, changed);
    }

    public Notes held(Hold newHold) {
        return new Notes(parts, furtherKeys, deadLettered, origin, newHold, transactionId, lineage);
    }

    public Notes prepared(Hold newHold, String id) {
        return new Notes(parts, furtherKeys, deadLettered, origin, newHold, id, lineage);
    }

    /** For a message whose history begins anew. */
    public Notes withoutOrigin() {
        return new Notes(parts, furtherKeys, deadLettered, 0, hold, transactionId, lineage);
    }

    Notes withParts(List<Extent> newParts) {
        return new Notes(newParts, furtherKeys, deadLettered, origin, hold, transactionId, lineage);
    }

    boolean isEmpty() {
        return parts.isEmpty()
                && furtherKeys.isEmpty()
                && !deadLettered
                && origin == 0
                && hold == null
                && transactionId.isEmpty();
    }

    byte[] toBytes() {
        Encoder out = new Encoder()
                .list(parts, Extent::writeTo)
                .list(furtherKeys, (key, list) -> list.text(key))
                .flag(deadLettered)
                .number(origin)
                .flag(hold != null);
        if (hold != null) {
            out.number(hold.hostId()).list(hold.queueIds(), (id, list) -> list.number(id));
        }
        out.text(transactionId);
        String exchange = hold == null ? "" : hold.exchange();
        if (!lineage.equals(Lineage.NONE) || !exchange.isEmpty()) {
            out.number(lineage.copiesIfReturned()).number(lineage.copiesIfNew()).flag(lineage.onlyWaited());
            out.text(exchange);
        }
        return out.toByteArray();
    }

    /**
     * Where a delayed or prepared message is to be routed.
     *
     * @param queueIds those that it would have reached when it was published, which count it as theirs meanwhile
     * @param exchange the delayed exchange that it has got to; empty for the exchange that the message names
     */
    public record Hold(long hostId, List<Long> queueIds, String exchange) {
        public Hold(long hostId, List<Long> queueIds) {
            this(hostId, queueIds, "");
        }
    }

    /**
     * The queues that a dead letter enters share one stored message, so it has both counts of copies.
     *
     * @param copiesIfReturned how far dead-lettering has multiplied it, in a queue that it has died in before
     * @param copiesIfNew the same in any other queue
     * @param onlyWaited its latest death was the end of a wait, in a queue that nobody consumes from
     */
    public record Lineage(long copiesIfReturned, long copiesIfNew, boolean onlyWaited) {
        public static final Lineage NONE = new Lineage(1, 1, false);
    }
}
