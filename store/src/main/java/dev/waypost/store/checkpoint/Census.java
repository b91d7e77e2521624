package dev.waypost.store.checkpoint;

import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import java.util.BitSet;

/** How much of one segment is live, from above: references to one blob by many queues count little more than once. */
final class Census {
    private static final int GRANULE_BYTES = 1024;

    private final Segment segment;
    private final boolean expired;
    private final BitSet liveGranules = new BitSet();
    private long referencedBytes;
    private long references;

    Census(Segment segment, boolean expired) {
        this.segment = segment;
        this.expired = expired;
    }

    Segment segment() {
        return segment;
    }

    /** Whether the segment is beyond the history's retention. */
    boolean isExpired() {
        return expired;
    }

    void count(Extent blob) {
        long start = blob.address() - segment.base();
        liveGranules.set((int) (start / GRANULE_BYTES), (int) ((start + blob.storedBytes()) / GRANULE_BYTES) + 1);
        referencedBytes += blob.storedBytes();
        references++;
    }

    long references() {
        return references;
    }

    long liveBytes() {
        return Math.min(referencedBytes, (long) liveGranules.cardinality() * GRANULE_BYTES);
    }

    boolean isMostlyDead() {
        return liveBytes() < segment.heldBytes() / 2;
    }
}
