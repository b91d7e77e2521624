package dev.waypost.salvage.check;

import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import java.util.function.Consumer;

/** One file of the journal, checked. */
sealed interface CheckedSegment permits CheckedUnpackedSegment, CheckedPackedSegment {
    long ABSENT = -1;

    Segment segment();

    /** Where in the file a blob would be, or {@link #ABSENT}. */
    long positionOf(Extent blob);

    /** Visits the intact blobs that lie outside every intact batch, from this address on. */
    void forEachOrphanBlob(long fromAddress, Consumer<Extent> action);
}
