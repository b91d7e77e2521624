package dev.waypost.store.segment;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntHashSet;

/** Distinct blobs of one segment, in the order of adding. There can be a million, so they are kept as primitives. */
public final class LiveBlobs extends AbstractList<Extent> implements RandomAccess {
    private final long base;
    private final IntHashSet known = new IntHashSet();
    private final IntArrayList offsets = new IntArrayList();
    private final IntArrayList sizes = new IntArrayList();

    public LiveBlobs(long base) {
        this.base = base;
    }

    public void addIfAbsent(Extent blob) {
        int offset = Math.toIntExact(blob.address() - base);
        if (known.add(offset)) {
            offsets.addInt(offset);
            sizes.addInt(blob.sizeBytes());
        }
    }

    public long storedBytes() {
        return stream().mapToLong(Extent::storedBytes).sum();
    }

    /** Splits the list into consecutive groups, each just long enough to reach this many bytes. */
    public List<List<Extent>> inGroupsOf(int bytes) {
        List<List<Extent>> groups = new ArrayList<>();
        for (int first = 0, end = 0; first < size(); first = end) {
            for (int groupBytes = 0; end < size() && groupBytes < bytes; end++) {
                groupBytes += get(end).storedBytes();
            }
            groups.add(subList(first, end));
        }
        return groups;
    }

    @Override
    public Extent get(int index) {
        return new Extent(base + offsets.getInt(index), sizes.getInt(index));
    }

    @Override
    public int size() {
        return offsets.size();
    }
}
