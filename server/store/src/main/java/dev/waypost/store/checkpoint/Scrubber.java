package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.repair.SegmentVerifier;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.LiveBlobs;
import dev.waypost.store.segment.Segment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds damage before a consumer does, on the housekeeping thread. After a checkpoint it reads the index pages, and the
 * live messages of one segment, so a pass over a backlog takes many checkpoints. A store with replicas can repair its
 * history too, so it reads all of each segment.
 */
final class Scrubber {
    private static final long MIN_STEP_MILLIS = 10_000;
    private static final long MIN_PAUSE_MILLIS = 60_000;
    /** Each step walks every index, so the steps over a deep backlog are further apart. */
    private static final long REFERENCES_PER_MILLI_OF_INTERVAL = 100;
    /** The pause between two passes, as a multiple of the last pass's duration. */
    private static final int PAUSE_FACTOR = 10;

    private static final int BYTES_PER_READ = 1 << 20;

    private static final int BYTES_PER_STEP = 64 << 20;

    private final Disk disk;
    private final boolean readsHistory;
    private final JournalSegments segments;
    private final PageFiles pages;
    private final BlobReader blobs;
    private final DamageLog damage;
    private long nextAddress;
    private long passBeganAtMillis;
    private long steppedAtMillis;
    private long intervalMillis;

    Scrubber(StoreFiles files) {
        this.disk = files.disk();
        this.readsHistory = files.replicas().exist();
        this.segments = files.segments();
        this.pages = files.pages();
        this.blobs = files.blobs();
        this.damage = files.damage();
    }

    /**
     * Verifies one segment if that is due, and returns the time of the next step. With nothing to verify that is never,
     * so that no checkpoint is taken just for scrubbing.
     */
    long stepIfDue(Snapshot snapshot, long checkpointAddress, long nowMillis) {
        if (nowMillis >= steppedAtMillis && nowMillis < steppedAtMillis + intervalMillis) {
            return steppedAtMillis + intervalMillis;
        }
        steppedAtMillis = nowMillis;
        intervalMillis = MIN_STEP_MILLIS;
        if (nextAddress == 0) {
            passBeganAtMillis = nowMillis;
            snapshot.forEachIndex((index, layout) -> pages.forEach(index, layout, element -> {}));
        }
        Step step = readsHistory ? verifyNextFiles(checkpointAddress) : verifyNextLive(snapshot);
        nextAddress = step.nextAddress();
        long pause = Math.max(MIN_PAUSE_MILLIS, PAUSE_FACTOR * (nowMillis - passBeganAtMillis));
        intervalMillis = Math.max(
                nextAddress > 0 || step.foundNothing() ? MIN_STEP_MILLIS : pause,
                step.references() / REFERENCES_PER_MILLI_OF_INTERVAL);
        return step.foundNothing() ? Long.MAX_VALUE : nowMillis + intervalMillis;
    }

    private Step verifyNextFiles(long checkpointAddress) {
        long readBytes = 0;
        for (Segment segment : segments.upTo(checkpointAddress)) {
            if (readBytes >= BYTES_PER_STEP) {
                return new Step(segment.base(), 0, false);
            }
            if (segment.base() >= nextAddress) {
                SegmentVerifier.verify(disk, segment).ifPresent(damage::report);
                readBytes += segment.storedBytes();
            }
        }
        return new Step(0, 0, false);
    }

    private Step verifyNextLive(Snapshot snapshot) {
        NextSegment next = new NextSegment();
        snapshot.forEachLive(pages, blobs, next);
        if (next.live != null) {
            verify(next.live, snapshot);
        }
        return new Step(next.hasLater ? next.end : 0, next.references, next.references == 0);
    }

    /** Reports, for each index, the first message of which one of these blobs cannot be read. */
    void verify(LiveBlobs live, Snapshot snapshot) {
        LongHashSet damaged = new LongHashSet();
        for (List<Extent> group : live.inGroupsOf(BYTES_PER_READ)) {
            Map<Long, byte[]> intact = blobs.readLive(group);
            group.stream()
                    .map(Extent::address)
                    .filter(at -> !intact.containsKey(at))
                    .forEach(damaged::add);
        }
        if (damaged.isEmpty()) {
            return;
        }
        Map<Long, Long> firstByIndex = new LinkedHashMap<>();
        snapshot.forEachLive(pages, blobs, (indexId, message, blob) -> {
            if (damaged.contains(blob.address())) {
                firstByIndex.putIfAbsent(indexId, message);
            }
        });
        firstByIndex.forEach(damage::reportMessage);
    }

    /**
     * What one step has done.
     *
     * @param nextAddress 0 at the end of a pass
     */
    private record Step(long nextAddress, long references, boolean foundNothing) {}

    /** Collects the live blobs of the first segment that has any from {@code nextAddress} on. */
    private final class NextSegment implements Snapshot.LiveVisitor {
        private final NavigableSet<Long> bases = new TreeSet<>();
        private long base = Long.MAX_VALUE;

        @Nullable
        LiveBlobs live;

        long end = Long.MAX_VALUE;
        long references;
        boolean hasLater;

        NextSegment() {
            segments.all().forEach(segment -> bases.add(segment.base()));
        }

        @Override
        public void visit(long indexId, long message, Extent blob) {
            references++;
            if (blob.address() >= end) {
                hasLater = true;
            } else if (blob.address() >= nextAddress) {
                if (live == null || blob.address() < base) {
                    hasLater |= live != null;
                    base = Objects.requireNonNullElse(bases.floor(blob.address()), 0L);
                    end = Objects.requireNonNullElse(bases.higher(blob.address()), Long.MAX_VALUE);
                    live = new LiveBlobs(base);
                }
                // Only a blob of a missing segment can lie this far from the nearest base.
                if (blob.address() - base <= Integer.MAX_VALUE) {
                    live.addIfAbsent(blob);
                }
            }
        }
    }
}
