package dev.waypost.engine.api.fact;

import dev.waypost.store.journal.Journal;
import dev.waypost.store.segment.Extent;

/** An actor, with the blob that it was last written to, so that many facts can share that blob. */
public final class ActorRef {
    /** An actor is written again this often, so its blob is retained about as long as the facts that use it. */
    private static final long REWRITE_AFTER_BYTES = 1 << 20;

    private final Actor actor;
    private Extent stored = Actor.BROKER;

    public ActorRef(Actor actor) {
        this.actor = actor;
    }

    /** For the engine. Writes the actor unless it was written recently, and returns its blob. */
    public Extent writeTo(Journal journal) {
        if (stored.sizeBytes() == 0 || journal.endAddress() - stored.address() > REWRITE_AFTER_BYTES) {
            stored = journal.appendBlob(actor.toBytes());
        }
        return stored;
    }
}
