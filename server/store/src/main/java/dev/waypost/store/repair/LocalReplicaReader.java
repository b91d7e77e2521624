package dev.waypost.store.repair;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.index.IndexPager;
import dev.waypost.store.journal.BatchCopy;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.Segment;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers another replica from this store's files. Damage that it meets is reported, and so repaired in turn.
 *
 * @param committedAddress nothing beyond it is read, since another leader's batches may yet take those addresses
 * @param pager null while the store is closed
 */
public record LocalReplicaReader(
        Disk disk,
        JournalSegments segments,
        DamageLog damage,
        long committedAddress,
        @Nullable IndexPager pager) implements ReplicaReader {

    /** For a folder whose store is closed, or cannot be opened. */
    public static LocalReplicaReader ofFiles(Disk disk, long committedAddress) {
        DamageLog damage = new DamageLog();
        return new LocalReplicaReader(
                disk, JournalSegments.find(disk, Long.MAX_VALUE, damage), damage, committedAddress, null);
    }

    @Override
    public Map<Long, byte[]> blobs(List<Extent> extents) {
        return new BlobReader(segments, damage, Replicas.NONE)
                .readOwnStored(extents.stream()
                        .filter(blob -> blob.address() + blob.storedBytes() <= committedAddress)
                        .toList());
    }

    @Override
    public Map<Long, byte[]> batches(long from, long to) throws IOException {
        requireCommitted(from + 1);
        for (Segment segment : segments.upTo(Math.min(to, committedAddress))) {
            if (!segment.packed() && segment.end() > from) {
                Map<Long, byte[]> batches = batchesIn(segment, Math.max(from, segment.base()));
                if (!batches.isEmpty()) {
                    return batches;
                }
            }
        }
        requireCommitted(to);
        return Map.of();
    }

    @Override
    public Map<Long, byte[]> elements(long indexId, long from, int count, long asOfAddress) throws IOException {
        requireCommitted(asOfAddress);
        if (pager == null) {
            throw new IOException("its store is closed");
        }
        return pager.readForReplica(indexId, from, count, asOfAddress);
    }

    private Map<Long, byte[]> batchesIn(Segment segment, long from) {
        try {
            return BatchCopy.read(disk, SegmentVerifier.presentPartOf(disk, segment), from, damage);
        } catch (StoreException unreadable) {
            damage.report(unreadable.asFaultOf(segment.fileName()));
            return Map.of();
        }
    }

    private void requireCommitted(long address) throws IOException {
        if (committedAddress < address) {
            throw new IOException("it has not reached that address");
        }
    }
}
