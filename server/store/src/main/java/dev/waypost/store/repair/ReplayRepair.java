package dev.waypost.store.repair;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.journal.BatchRange;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.segment.Segment;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/**
 * For a store that refuses to open: repairs the committed batches that a start has to read. It never makes the journal
 * longer or its end look whole, since the batches that were lost there may have been acknowledged.
 */
public final class ReplayRepair {
    private ReplayRepair() {}

    /**
     * Returns whether anything has been repaired, so that opening is worth another try.
     *
     * @param listed the segments that the checkpoint lists, whose files may be missing
     * @param from the first address that a start reads
     */
    public static boolean run(
            Disk disk,
            List<Segment> listed,
            long from,
            long committedAddress,
            Replicas replicas,
            RandomGenerator random) {
        List<String> names =
                disk.list().stream().filter(JournalSegments::isFileName).toList();
        NavigableSet<Long> bases = new TreeSet<>();
        listed.forEach(segment -> bases.add(segment.base()));
        names.forEach(name -> bases.add(JournalSegments.baseOf(name)));
        names.stream()
                .filter(name -> name.endsWith(".packed"))
                .forEach(name ->
                        bases.headSet(JournalSegments.baseOf(name), true).clear());
        Long first = bases.floor(from);
        if (first == null) {
            return false;
        }
        BatchRepair batches = new BatchRepair(disk, replicas, random);
        boolean hasRepaired = false;
        for (long base : bases.subSet(first, Math.max(first, committedAddress))) {
            Long next = bases.higher(base);
            long end = next == null ? committedAddress : Math.min(next, committedAddress);
            Segment segment = Segment.unpacked(base, end, System.currentTimeMillis());
            List<BatchRange> damaged = SegmentVerifier.damagedRanges(disk, segment);
            if (damaged.isEmpty()) {
                continue;
            }
            if (next != null) {
                batches.restoreHeader(segment);
            } else if (damaged.get(damaged.size() - 1).to() == end) {
                return false;
            }
            batches.run(segment);
            hasRepaired |= !SegmentVerifier.damagedRanges(disk, segment).equals(damaged);
        }
        return hasRepaired;
    }
}
