package dev.waypost.store.checkpoint;

import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import java.util.BitSet;
import java.util.SplittableRandom;

/** An upper bound on one segment's live bytes. A blob that many queues refer to counts little more than once. */
final class SegmentUsage {
    private static final int GRANULE_BYTES = 1024;

    private final Segment segment;
    private final Reason reason;
    private final BitSet liveGranules = new BitSet();
    private long referencedBytes;
    private long references;
    private long fingerprint;

    /** Why a segment is a candidate for compaction. */
    enum Reason {
        /** It is past the history's age, so no dead message may stay in it. */
        AGE,
        /** It is beyond the history's size, and is packed if that frees enough. */
        SIZE,
        /** The disk is low. As for {@link #SIZE}, but only until the disk has room. */
        SHORTFALL
    }

    SegmentUsage(Segment segment, Reason reason) {
        this.segment = segment;
        this.reason = reason;
    }

    Segment segment() {
        return segment;
    }

    Reason reason() {
        return reason;
    }

    void count(Extent blob) {
        long start = blob.address() - segment.base();
        liveGranules.set((int) (start / GRANULE_BYTES), (int) ((start + blob.storedBytes()) / GRANULE_BYTES) + 1);
        referencedBytes += blob.storedBytes();
        references++;
        fingerprint += hash(blob.address());
    }

    long references() {
        return references;
    }

    /** Changes when any reference comes or goes, and does not depend on their order. */
    long fingerprint() {
        return fingerprint;
    }

    long liveBytes() {
        return Math.min(referencedBytes, (long) liveGranules.cardinality() * GRANULE_BYTES);
    }

    boolean isMostlyDead() {
        return liveBytes() < segment.storedBytes() / 2;
    }

    private static long hash(long address) {
        return new SplittableRandom(address).nextLong();
    }
}
