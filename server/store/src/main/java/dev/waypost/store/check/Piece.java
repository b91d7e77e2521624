package dev.waypost.store.check;

import dev.waypost.store.disk.Checksum;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.Segment;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** One file of the journal, checked. */
sealed interface Piece permits WholePiece, PackedPiece {
    long NOWHERE = -1;

    Segment segment();

    /** Where in the file a blob would be, or {@link #NOWHERE}. */
    long positionOf(Extent blob);

    /** Visits the intact blobs that lie outside every intact batch, from this address on. */
    void forEachLooseBlob(long fromAddress, Consumer<Extent> action);

    /** Whether the bytes from {@code at} on are this blob's checksum and content. */
    static boolean holds(ByteBuffer stored, int at, Extent blob) {
        return stored.getInt(at)
                == Checksum.of(blob.address(), stored.slice(at + Extent.CHECKSUM_BYTES, blob.sizeBytes()));
    }
}
