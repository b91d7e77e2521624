package dev.waypost.engine.api.shard;

/**
 * What a message that goes to another shard has to do with an order key that a dead letter holds. The shard of the
 * key's queue knows that dead letter by the queue that it was sent to, and by the address that it was sent from.
 *
 * @param queueId for {@link Kind#HOLDS}, the key's queue; for {@link Kind#RESUMES}, the dead letter's
 * @param address 0 for that of the message itself
 */
public record KeyClaim(Kind kind, long queueId, long address) {
    public static final KeyClaim NONE = new KeyClaim(Kind.NONE, 0, 0);

    /** Stored by their ordinals. */
    public enum Kind {
        NONE,
        /** The message is a dead letter, and keeps its key locked in the queue that it died in. */
        HOLDS,
        /** The message is redriven, and takes the key over from its dead letter. */
        RESUMES
    }

    /** For a message that leaves its shard from this address. */
    public KeyClaim sentFrom(long messageAddress) {
        return kind == Kind.NONE || address != 0 ? this : new KeyClaim(kind, queueId, messageAddress);
    }
}
