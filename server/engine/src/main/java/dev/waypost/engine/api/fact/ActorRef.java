package dev.waypost.engine.api.fact;

import dev.waypost.store.segment.Extent;

/** An actor, with the blob that it was last written to, so that many facts can share that blob. */
public final class ActorRef {
    public final Actor actor;
    public Extent stored = Actor.BROKER;

    public ActorRef(Actor actor) {
        this.actor = actor;
    }
}
