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
 * For a store that refuses to open: repairs the committed batches that it has to replay. It never makes the journal
 * longer or its end look whole, since the batches that were lost there may have been acknowledged.
 */
public final class ReplayRepair {
    private ReplayRepair() {}

    /** Returns whether there was damage and all of it has been repaired, so that opening is worth another try. */
    public static boolean run(
            Disk disk, long replayedBase, long committedAddress, Replicas replicas, RandomGenerator random) {
        NavigableSet<Long> bases = new TreeSet<>(List.of(replayedBase));
        disk.list().stream()
                .filter(JournalSegments::isFileName)
                .map(JournalSegments::baseOf)
                .forEach(bases::add);
        BatchRepair batches = new BatchRepair(disk, replicas, random);
        boolean hasRepaired = false;
        for (long base : bases.subSet(replayedBase, Math.max(replayedBase, committedAddress))) {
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
            if (batches.run(segment) != Replicas.Outcome.FOUND) {
                return false;
            }
            hasRepaired = true;
        }
        return hasRepaired;
    }
}
