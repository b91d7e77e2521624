package dev.waypost.engine.api.shard;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;
import java.nio.ByteBuffer;

/**
 * What one shard asks another to do with a message.
 *
 * @param sequence grows with each envelope of the sender, and the receiver takes each one once
 * @param metadataVersion the receiver needs at least this, to know the queue
 * @param targetId of the queue; for a reply or an unroutable message, of the virtual host
 * @param queued where the sender has the message. Only a message of a queue that moves has an offset
 * @param millis for {@link Kind#ENQUEUE}, the message's own time to live; for {@link Kind#RETRYING}, when it is due
 * @param mayBeDuplicate false for a copy that the broker has made, which no queue de-duplicates
 * @param holdsKey the message of a queue that moves has its order key locked
 */
public record Envelope(
        Kind kind,
        long sequence,
        long metadataVersion,
        long targetId,
        QueuedMessage queued,
        long millis,
        boolean mayBeDuplicate,
        boolean holdsKey,
        KeyClaim claim) {
    public static final ElementLayout<Envelope> LAYOUT = new ElementLayout<>(
            6 * Long.BYTES + 4 + QueuedMessage.LAYOUT.sizeBytes(), Envelope::writeTo, Envelope::read);

    /** Stored by their ordinals, so new kinds are added at the end. */
    public enum Kind {
        ENQUEUE,
        /** A direct reply, for the addresses among its routing keys. */
        REPLY,
        /** The message's body is for the shard itself. */
        NOTICE,
        /** For the shard of the metadata, which declares {@code waypost.unroutable} if it has to. */
        UNROUTABLE,
        /** A copy of a message in the ready index of a queue that moves. */
        COPY,
        /** This and the kinds that follow hand a message of that queue over, in the state that they name. */
        REQUEUED,
        RETRYING,
        BLOCKED,
        REJECTED,
        EXHAUSTED,
        EXPIRED,
        OVERFLOWED;

        public boolean isOfMove() {
            return compareTo(COPY) >= 0;
        }
    }

    public IndexEntry message() {
        return queued.entry();
    }

    @SuppressWarnings("EnumOrdinal") // See the kinds.
    private static Envelope read(ByteBuffer in) {
        return new Envelope(
                Kind.values()[in.get()],
                in.getLong(),
                in.getLong(),
                in.getLong(),
                QueuedMessage.LAYOUT.read(in),
                in.getLong(),
                in.get() != 0,
                in.get() != 0,
                new KeyClaim(KeyClaim.Kind.values()[in.get()], in.getLong(), in.getLong()));
    }

    @SuppressWarnings("EnumOrdinal") // See the kinds.
    private void writeTo(ByteBuffer out) {
        out.put((byte) kind.ordinal())
                .putLong(sequence)
                .putLong(metadataVersion)
                .putLong(targetId);
        QueuedMessage.LAYOUT.write(queued, out);
        out.putLong(millis).put((byte) (mayBeDuplicate ? 1 : 0)).put((byte) (holdsKey ? 1 : 0));
        out.put((byte) claim.kind().ordinal()).putLong(claim.queueId()).putLong(claim.address());
    }
}
