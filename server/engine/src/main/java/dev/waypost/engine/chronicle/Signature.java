package dev.waypost.engine.chronicle;

import dev.waypost.store.segment.Extent;

/** A party, and where it was last written down. */
public final class Signature {
    final Party party;
    Extent stored = Party.NOBODY;

    public Signature(Party party) {
        this.party = party;
    }
}
