package dev.waypost.engine.chronicle;

import dev.waypost.store.segment.Extent;

/** An actor, with the blob that it was last written to, so that many facts can share that blob. */
public final class Signature {
    final Party party;
    Extent stored = Party.NOBODY;

    public Signature(Party party) {
        this.party = party;
    }
}
