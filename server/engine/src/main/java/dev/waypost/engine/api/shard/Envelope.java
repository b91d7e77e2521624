package dev.waypost.engine.api.shard;

import java.nio.ByteBuffer;

/**
 * What one shard asks another to do with a message.
 *
 * @param sequence grows with each envelope of the sender, and the receiver takes each one once
 * @param metadataVersion the receiver needs at least this, to know the queue
 * @param targetId of the queue; for a reply or an unroutable message, of the virtual host
 * @param mayBeDuplicate false for a copy that the broker has made, which no queue de-duplicates
 */
public record Envelope(
        Kind kind,
        long sequence,
        long metadataVersion,
        long targetId,
        int priority,
        long ttlMillis,
        boolean mayBeDuplicate,
        boolean isDeadLetter,
        KeyClaim claim) {
    public static final int BYTES = 6 * Long.BYTES + 5;

    /** Stored by their ordinals, so new kinds are added at the end. */
    public enum Kind {
        ENQUEUE,
        /** A direct reply, for the addresses among its routing keys. */
        REPLY,
        /** The message's body is for the shard itself. */
        NOTICE,
        /** For the shard of the metadata, which declares {@code waypost.unroutable} if it has to. */
        UNROUTABLE
    }

    @SuppressWarnings("EnumOrdinal") // See the kinds.
    public static Envelope read(ByteBuffer in) {
        return new Envelope(
                Kind.values()[in.get()],
                in.getLong(),
                in.getLong(),
                in.getLong(),
                Byte.toUnsignedInt(in.get()),
                in.getLong(),
                in.get() != 0,
                in.get() != 0,
                new KeyClaim(KeyClaim.Kind.values()[in.get()], in.getLong(), in.getLong()));
    }

    @SuppressWarnings("EnumOrdinal") // See the kinds.
    public ByteBuffer writeTo(ByteBuffer out) {
        out.put((byte) kind.ordinal())
                .putLong(sequence)
                .putLong(metadataVersion)
                .putLong(targetId);
        out.put((byte) priority)
                .putLong(ttlMillis)
                .put((byte) (mayBeDuplicate ? 1 : 0))
                .put((byte) (isDeadLetter ? 1 : 0));
        return out.put((byte) claim.kind().ordinal()).putLong(claim.queueId()).putLong(claim.address());
    }
}
