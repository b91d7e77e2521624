package dev.waypost.engine.message;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the broker stores with a message and no client sees. Most messages have no annotations.
 *
 * @param parts the blobs that hold a split body, in order
 * @param extraRoutingKeys the routing keys from CC and BCC, which dead-lettering uses again
 * @param deadLettered the header {@code x-death} is the broker's own, not one that a client sent back
 * @param origin for a copy, the address at which the message was first published; otherwise 0
 * @param pendingRoute null unless the message was delayed or prepared
 * @param transactionId empty unless the message was prepared
 * @param lineage for a dead letter, how far dead-lettering has multiplied it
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

    /** The address at which the message was first published, given the address at which this copy is stored. */
    public long originOr(long address) {
        return origin == 0 ? address : origin;
    }

    public Notes withFurtherKeys(List<String> keys) {
        return new Notes(parts, keys, deadLettered, origin, hold, transactionId, lineage);
    }

    /** The annotations for a copy of the message that is stored at this address. */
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
     * @param queueIds the queues that it would have reached when it was published, whose statistics include it
     *     meanwhile
     * @param exchange the delayed exchange at which it waits; empty for the exchange that the message names
     */
    public record Hold(long hostId, List<Long> queueIds, String exchange) {
        public Hold(long hostId, List<Long> queueIds) {
            this(hostId, queueIds, "");
        }
    }

    /**
     * What protects against dead-letter loops. All target queues of a dead letter share one stored message, so it
     * carries both counts of copies.
     *
     * @param copiesIfReturned how far dead-lettering has multiplied it, for a queue that has dead-lettered it before
     * @param copiesIfNew the same for any other queue
     * @param onlyWaited it last expired in a queue that nobody consumes from, which clients use as a delay
     */
    public record Lineage(long copiesIfReturned, long copiesIfNew, boolean onlyWaited) {
        public static final Lineage NONE = new Lineage(1, 1, false);
    }
}
