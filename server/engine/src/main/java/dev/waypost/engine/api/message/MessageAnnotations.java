package dev.waypost.engine.api.message;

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
public record MessageAnnotations(
        List<Extent> parts,
        List<String> extraRoutingKeys,
        boolean deadLettered,
        long origin,
        @Nullable PendingRoute pendingRoute,
        String transactionId,
        Lineage lineage) {
    static final MessageAnnotations NONE =
            new MessageAnnotations(List.of(), List.of(), false, 0, null, "", Lineage.NONE);

    static MessageAnnotations read(Decoder in) {
        List<Extent> parts = in.list(Extent::read);
        List<String> extraRoutingKeys = in.list(Decoder::text);
        boolean deadLettered = in.flag();
        long origin = in.number();
        PendingRoute pendingRoute = in.flag() ? new PendingRoute(in.number(), in.list(Decoder::number)) : null;
        String transactionId = in.text();
        Lineage lineage = in.hasMore() ? new Lineage(in.number(), in.number(), in.flag()) : Lineage.NONE;
        if (pendingRoute != null && in.hasMore()) {
            pendingRoute = new PendingRoute(pendingRoute.hostId(), pendingRoute.queueIds(), in.text());
        }
        return new MessageAnnotations(
                parts, extraRoutingKeys, deadLettered, origin, pendingRoute, transactionId, lineage);
    }

    /** The address at which the message was first published, given the address at which this copy is stored. */
    public long originalAddress(long address) {
        return origin == 0 ? address : origin;
    }

    public MessageAnnotations withExtraRoutingKeys(List<String> keys) {
        return new MessageAnnotations(parts, keys, deadLettered, origin, pendingRoute, transactionId, lineage);
    }

    /** The annotations for a copy of the message that is stored at this address. */
    public MessageAnnotations copiedFrom(long address) {
        return new MessageAnnotations(
                parts, extraRoutingKeys, deadLettered, originalAddress(address), null, transactionId, Lineage.NONE);
    }

    public MessageAnnotations afterDeadLettering() {
        return new MessageAnnotations(parts, extraRoutingKeys, true, origin, pendingRoute, transactionId, lineage);
    }

    public MessageAnnotations withLineage(Lineage changed) {
        return new MessageAnnotations(
                parts, extraRoutingKeys, deadLettered, origin, pendingRoute, transactionId, changed);
    }

    public MessageAnnotations withPendingRoute(PendingRoute route) {
        return new MessageAnnotations(parts, extraRoutingKeys, deadLettered, origin, route, transactionId, lineage);
    }

    public MessageAnnotations prepared(PendingRoute route, String id) {
        return new MessageAnnotations(parts, extraRoutingKeys, deadLettered, origin, route, id, lineage);
    }

    /** For a message whose history begins anew. */
    public MessageAnnotations withoutOrigin() {
        return new MessageAnnotations(parts, extraRoutingKeys, deadLettered, 0, pendingRoute, transactionId, lineage);
    }

    MessageAnnotations withParts(List<Extent> newParts) {
        return new MessageAnnotations(
                newParts, extraRoutingKeys, deadLettered, origin, pendingRoute, transactionId, lineage);
    }

    boolean isEmpty() {
        return parts.isEmpty()
                && extraRoutingKeys.isEmpty()
                && !deadLettered
                && origin == 0
                && pendingRoute == null
                && transactionId.isEmpty();
    }

    byte[] toBytes() {
        Encoder out = new Encoder()
                .list(parts, Extent::writeTo)
                .list(extraRoutingKeys, (key, list) -> list.text(key))
                .flag(deadLettered)
                .number(origin)
                .flag(pendingRoute != null);
        if (pendingRoute != null) {
            out.number(pendingRoute.hostId()).list(pendingRoute.queueIds(), (id, list) -> list.number(id));
        }
        out.text(transactionId);
        String exchange = pendingRoute == null ? "" : pendingRoute.exchange();
        if (!lineage.equals(Lineage.NONE) || !exchange.isEmpty()) {
            out.number(lineage.copiesIfReturned())
                    .number(lineage.copiesIfNew())
                    .flag(lineage.expiredWithoutConsumers());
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
    public record PendingRoute(long hostId, List<Long> queueIds, String exchange) {
        public PendingRoute(long hostId, List<Long> queueIds) {
            this(hostId, queueIds, "");
        }
    }

    /**
     * What protects against dead-letter loops. All target queues of a dead letter share one stored message, so it
     * carries both counts of copies.
     *
     * @param copiesIfReturned how far dead-lettering has multiplied it, for a queue that has dead-lettered it before
     * @param copiesIfNew the same for any other queue
     * @param expiredWithoutConsumers it last expired in a queue that nobody consumes from, which clients use as a delay
     */
    public record Lineage(long copiesIfReturned, long copiesIfNew, boolean expiredWithoutConsumers) {
        static final Lineage NONE = new Lineage(1, 1, false);
    }
}
