package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.journal.JournalRecovery;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.LiveBlobs;
import dev.waypost.store.segment.PackedSegmentFile;
import dev.waypost.store.segment.ReadFailure;
import dev.waypost.store.segment.Segment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Reclaims the journal below each checkpoint, on the housekeeping thread. It finds what is live by walking that
 * checkpoint's indexes, so publishing and acking keep no reference counts.
 */
final class Compaction {
    // Bounded, since the next checkpoint waits for the packing, and the references to pack are held in memory.
    private static final long MAX_PACKED_BYTES = 128 << 20;
    private static final long MAX_PACKED_REFERENCES = 250_000;
    /** Spaces the walks of a deep backlog so that they take a few percent of one core. */
    private static final long REFERENCES_PER_MILLI_OF_PAUSE = 500;

    private static final long RETAINED_RETRY_MILLIS = 10_000;

    private final Disk disk;
    private final JournalSegments segments;
    private final PageFiles pages;
    private final BlobReader blobs;
    private final Retention retention;
    /** By segment base: the last packing, after which the segment held nothing dead. */
    private final Map<Long, Packing> packings = new HashMap<>();

    private volatile long historyBytes;
    private long walkedAtMillis;
    private long pauseMillis;

    Compaction(Disk disk, JournalSegments segments, PageFiles pages, BlobReader blobs, Retention retention) {
        this.disk = disk;
        this.segments = segments;
        this.pages = pages;
        this.blobs = blobs;
        this.retention = retention;
        this.historyBytes = retention.sizeBytes();
    }

    /** Callable from any thread. */
    void setHistoryBytes(long bytes) {
        historyBytes = bytes;
    }

    /**
     * Decides what to delete and what to pack, and changes nothing yet.
     *
     * @param limitAddress no segment that reaches beyond it may change
     * @param shortfallBytes how much more to free, at the cost of history that would otherwise be kept
     */
    Plan plan(Snapshot snapshot, long checkpointAddress, long limitAddress, long shortfallBytes, long nowMillis) {
        Plan plan = new Plan(snapshot, nowMillis);
        if (shortfallBytes == 0 && nowMillis >= walkedAtMillis && nowMillis < walkedAtMillis + pauseMillis) {
            plan.dueBy(walkedAtMillis + pauseMillis);
            return plan;
        }
        NavigableMap<Long, SegmentUsage> candidates = new TreeMap<>();
        List<Segment> all = segments.all();
        for (int i = 0; i + 1 < all.size() && all.get(i + 1).base() <= limitAddress; i++) {
            Segment segment = all.get(i);
            Segment next = all.get(i + 1);
            // A packed segment, or a segment before a gap, is no longer history, so its age counts from its creation.
            boolean isHistory = !segment.packed() && segment.end() == next.base();
            long expiresAtMillis = retention.expiryOf((isHistory ? next : segment).createdAtMillis());
            if (expiresAtMillis <= nowMillis) {
                candidates.put(segment.base(), new SegmentUsage(segment, SegmentUsage.Reason.AGE));
                continue;
            }
            plan.dueBy(expiresAtMillis);
            if (segment.packed() || checkpointAddress - segment.base() > historyBytes) {
                candidates.put(segment.base(), new SegmentUsage(segment, SegmentUsage.Reason.SIZE));
            } else if (shortfallBytes > 0) {
                candidates.put(segment.base(), new SegmentUsage(segment, SegmentUsage.Reason.SHORTFALL));
            }
        }
        if (candidates.values().removeIf(usage -> segments.isRetained(usage.segment()))) {
            plan.dueBy(nowMillis + RETAINED_RETRY_MILLIS);
        }
        walkedAtMillis = nowMillis;
        pauseMillis = 0;
        plan.forEachLiveIn(candidates, SegmentUsage::count);
        plan.choose(candidates.values(), shortfallBytes);
        return plan;
    }

    /** What to reclaim below one checkpoint. */
    final class Plan {
        private final Snapshot snapshot;
        private final long nowMillis;
        private final Set<Segment> dead = new LinkedHashSet<>();
        private final NavigableMap<Long, SegmentUsage> toPack = new TreeMap<>();
        private long referencesWalked;
        private long agedAddress;
        private long dueAtMillis = Long.MAX_VALUE;

        private Plan(Snapshot snapshot, long nowMillis) {
            this.snapshot = snapshot;
            this.nowMillis = nowMillis;
        }

        boolean deletes(Segment segment) {
            return dead.contains(segment);
        }

        /** Call it only once the checkpoint is durable. Returns when more work is due, even on an idle broker. */
        long execute() {
            dead.forEach(segment -> {
                segments.delete(segment);
                packings.remove(segment.base());
            });
            if (agedAddress > 0) {
                JournalRecovery.deleteTornEnds(disk, agedAddress);
            }
            Map<SegmentUsage, LiveBlobs> liveBySegment = new LinkedHashMap<>();
            Function<SegmentUsage, LiveBlobs> noBlobs =
                    usage -> new LiveBlobs(usage.segment().base());
            forEachLiveIn(
                    toPack,
                    (usage, blob) ->
                            liveBySegment.computeIfAbsent(usage, noBlobs).addIfAbsent(blob));
            liveBySegment.keySet().retainAll(toPack.values());
            List<ReadFailure> failures = new ArrayList<>();
            liveBySegment.forEach((usage, live) -> {
                try {
                    pack(usage, live);
                } catch (ReadFailure failure) {
                    // One unreadable segment must not keep the others from being packed.
                    failures.add(failure);
                }
            });
            if (!failures.isEmpty()) {
                throw failures.get(0);
            }
            return dueAtMillis;
        }

        private void pack(SegmentUsage usage, LiveBlobs live) {
            Segment segment = usage.segment();
            if (!segment.packed() || live.storedBytes() < segment.storedBytes()) {
                segments.put(PackedSegmentFile.write(disk, segment, live, blobs));
            }
            packings.put(segment.base(), new Packing(usage.fingerprint(), nowMillis));
        }

        private void choose(Collection<SegmentUsage> oldestFirst, long shortfallBytes) {
            long freedBytes = 0;
            long packedBytes = 0;
            long packedReferences = 0;
            for (SegmentUsage usage : oldestFirst) {
                Segment segment = usage.segment();
                boolean isAged = usage.reason() == SegmentUsage.Reason.AGE;
                agedAddress = isAged ? segment.end() : agedAddress;
                boolean isWanted = usage.reason() != SegmentUsage.Reason.SHORTFALL || freedBytes < shortfallBytes;
                if (!isWanted || !(usage.isMostlyDead() || (isAged && mayHoldDead(usage)))) {
                    continue;
                }
                if (usage.references() == 0) {
                    dead.add(segment);
                } else if (packedBytes < MAX_PACKED_BYTES && packedReferences < MAX_PACKED_REFERENCES) {
                    toPack.put(segment.base(), usage);
                    packedBytes += usage.liveBytes();
                    packedReferences += usage.references();
                } else {
                    dueBy(nowMillis);
                }
                freedBytes += segment.storedBytes() - usage.liveBytes();
            }
        }

        /** A segment that is being consumed is packed again only once in each step of the retention. */
        private boolean mayHoldDead(SegmentUsage usage) {
            Packing last = packings.get(usage.segment().base());
            if (last == null || last.fingerprint() == usage.fingerprint()) {
                return last == null;
            }
            long againAtMillis = last.atMillis() + retention.stepMillis();
            boolean isDue = againAtMillis <= nowMillis || nowMillis < last.atMillis();
            dueBy(isDue ? Long.MAX_VALUE : againAtMillis);
            return isDue;
        }

        private void dueBy(long millis) {
            dueAtMillis = Math.min(dueAtMillis, millis);
        }

        /** Also removes from the map the segments that may hold live blobs which the walk could not find. */
        private void forEachLiveIn(NavigableMap<Long, SegmentUsage> byBase, BiConsumer<SegmentUsage, Extent> action) {
            if (byBase.isEmpty()) {
                return;
            }
            long unreadable = snapshot.forEachLive(pages, blobs, (indexId, message, blob) -> {
                referencesWalked++;
                Map.Entry<Long, SegmentUsage> floor = byBase.floorEntry(blob.address());
                if (floor != null && blob.address() < floor.getValue().segment().end()) {
                    action.accept(floor.getValue(), blob);
                }
            });
            // A damaged message can become readable again, from a backup or a recovered disk, and then needs its parts.
            byBase.headMap(unreadable, true).clear();
            pauseMillis = Math.min(referencesWalked / REFERENCES_PER_MILLI_OF_PAUSE, retention.stepMillis());
            if (pages.needsRepair()) {
                throw new IncompleteWalk();
            }
        }
    }

    /** The walk skipped damaged index entries. They may still be repaired, and would then need their messages. */
    static final class IncompleteWalk extends RuntimeException {}

    private record Packing(long fingerprint, long atMillis) {}
}
