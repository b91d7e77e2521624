package dev.waypost.store.segment;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The journal's files by address. The journal's writer adds to the end, compaction replaces and removes, and readers
 * open: a file that a reader has open stays readable whatever happens to its name.
 */
public final class JournalSegments {
    private static final Pattern FILE_NAME = Pattern.compile("journal-\\d{19}\\.(log|packed)");

    private final Disk disk;
    private final NavigableMap<Long, Segment> byBase = new TreeMap<>();

    private final Set<Long> repairedBases = new HashSet<>();
    private long retainedAddress = Long.MAX_VALUE;

    private JournalSegments(Disk disk) {
        this.disk = disk;
    }

    public static boolean isFileName(String name) {
        return FILE_NAME.matcher(name).matches();
    }

    /** The base in the name of a segment's file. */
    public static long baseOf(String fileName) {
        return Long.parseLong(fileName.replaceAll("\\D", ""));
    }

    public static JournalSegments find(Disk disk) {
        return find(disk, 0, new DamageLog());
    }

    /** A file below {@code replayedBase} with a damaged header is reported, left in place, and treated as missing. */
    public static JournalSegments find(Disk disk, long replayedBase, DamageLog damage) {
        JournalSegments segments = new JournalSegments(disk);
        String firstReplayed = Segment.unpacked(replayedBase, replayedBase, 0).fileName();
        // Sorted by name, so that a packed file replaces the unpacked file that a crash left beside it.
        for (String name : disk.list().stream()
                .filter(JournalSegments::isFileName)
                .sorted()
                .toList()) {
            Segment segment = name.compareTo(firstReplayed) < 0
                    ? StoreException.unlessDamaged(() -> describe(disk, name, damage), damage::report)
                    : describe(disk, name, damage);
            if (segment != null) {
                segments.put(segment);
            }
        }
        return segments;
    }

    /** Oldest first. The last is the one being written, and its end is not kept up to date. */
    public synchronized List<Segment> all() {
        return List.copyOf(byBase.values());
    }

    /** The segments that begin at or below a batch boundary, the last of them ending there. */
    public synchronized List<Segment> upTo(long address) {
        List<Segment> found = new ArrayList<>();
        for (Segment segment : byBase.headMap(address, true).values()) {
            Long next = byBase.higherKey(segment.base());
            long end = next == null ? address : Math.min(segment.end(), Math.min(next, address));
            found.add(segment.packed() ? segment : Segment.unpacked(segment.base(), end, segment.createdAtMillis()));
        }
        return found;
    }

    /** The segment of {@link #upTo} that has this base. */
    public Optional<Segment> findUpTo(long base, long address) {
        return upTo(address).stream().filter(segment -> segment.base() == base).findFirst();
    }

    public synchronized boolean isLast(Segment segment) {
        return byBase.higherKey(segment.base()) == null;
    }

    /**
     * Lists a segment that is not the last as it should be, although its file is missing, short or without a header. So
     * it is read and repaired as any other damaged file is.
     */
    public synchronized void expect(long base, long end) {
        Segment found = byBase.get(base);
        if (found == null || found.end() < end) {
            Segment dated = found != null
                    ? found
                    : requireNonNull(byBase.higherEntry(base)).getValue();
            Segment packed = new Segment(base, end, true, end - base, dated.createdAtMillis());
            boolean isPacked = disk.list().contains(packed.fileName());
            byBase.put(base, isPacked ? packed : Segment.unpacked(base, end, dated.createdAtMillis()));
        }
    }

    public synchronized void markRepaired(Segment segment) {
        repairedBases.add(segment.base());
    }

    /** The bases of the segments whose batches have been repaired since the last call. History indexes them anew. */
    public synchronized Set<Long> takeRepaired() {
        Set<Long> bases = Set.copyOf(repairedBases);
        repairedBases.clear();
        return bases;
    }

    public synchronized boolean hasUnpacked(long base) {
        Segment segment = byBase.get(base);
        return segment != null && !segment.packed();
    }

    /** Adds a segment, or replaces the segment with the same base. */
    public void put(Segment segment) {
        Segment former;
        synchronized (this) {
            former = byBase.put(segment.base(), segment);
        }
        if (former != null && former.packed() != segment.packed()) {
            disk.delete(former.fileName());
        }
    }

    public void delete(Segment segment) {
        synchronized (this) {
            byBase.remove(segment.base());
            repairedBases.remove(segment.base());
        }
        disk.delete(segment.fileName());
    }

    /** The segment that holds an address, as if it ended at a later batch boundary at the latest. */
    public synchronized Segment unpackedAt(long address, long limit) {
        Map.Entry<Long, Segment> floor = byBase.floorEntry(address);
        if (floor != null && !floor.getValue().packed()) {
            Segment segment = floor.getValue();
            long end = isLast(segment) ? limit : Math.min(segment.end(), limit);
            if (address < end) {
                return Segment.unpacked(segment.base(), end, segment.createdAtMillis());
            }
        }
        throw StoreException.missing("%s has no whole journal file for address %d".formatted(disk, address));
    }

    /** Keeps compaction away from the batches from this address on, which a replicated log may still have to send. */
    public synchronized void retainFrom(long address) {
        retainedAddress = address;
    }

    public synchronized boolean isRetained(Segment segment) {
        return segment.end() > retainedAddress;
    }

    synchronized String fileNameAt(long address) {
        Map.Entry<Long, Segment> floor = byBase.floorEntry(address);
        return floor == null ? "the journal" : floor.getValue().fileName();
    }

    /** Opens the segment that covers an address, if it has not been deleted. */
    synchronized @Nullable OpenSegment open(long address) {
        Map.Entry<Long, Segment> floor = byBase.floorEntry(address);
        if (floor == null) {
            return null;
        }
        Segment segment = floor.getValue();
        long end = byBase.higherKey(segment.base()) == null ? Long.MAX_VALUE : segment.end();
        return address < end ? new OpenSegment(segment, end, disk.open(segment.fileName())) : null;
    }

    private static Segment describe(Disk disk, String name, DamageLog damage) {
        try (DiskFile file = disk.open(name)) {
            FileFormat.correctHeader(file, damage);
            Segment segment =
                    name.endsWith(".packed") ? PackedSegmentFile.describeHeader(file) : describeUnpacked(file);
            if (!segment.fileName().equals(name)) {
                throw StoreException.damaged(file, 0, "its header belongs to " + segment.fileName());
            }
            return segment;
        }
    }

    private static Segment describeUnpacked(DiskFile file) {
        SegmentHeader header = SegmentHeader.read(file);
        long end = header.base() + file.size() - FileFormat.HEADER_BYTES;
        return Segment.unpacked(header.base(), end, header.createdAtMillis());
    }
}
