package dev.waypost.store.segment;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Reads committed data from one replica of the store. Replicas have the same addresses and offsets, but not the same
 * files. Every piece carries a checksum that is seeded with its address or offset, which the caller must verify.
 *
 * <p>The calls block. An {@link IOException} means that the replica cannot tell now whether it has the data.
 */
public interface ReplicaReader {
    /** The blobs that are intact there, each with its checksum, by address. */
    Map<Long, byte[]> blobs(List<Extent> extents) throws IOException;

    /** The first batches between two batch boundaries that are intact there, by address. About 1 MiB at most. */
    Map<Long, byte[]> batches(long from, long to) throws IOException;

    /**
     * The elements of an index that it still holds, by offset. An element that is damaged there has no bytes.
     *
     * @param asOfAddress a position in the journal at which the caller's index held these offsets
     */
    Map<Long, byte[]> elements(long indexId, long from, int count, long asOfAddress) throws IOException;
}
