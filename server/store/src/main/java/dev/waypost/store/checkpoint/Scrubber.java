package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.LiveBlobs;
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
 * live messages of one segment, so a pass over a backlog takes many checkpoints.
 */
final class Scrubber {
    private static final long MIN_STEP_MILLIS = 10_000;
    private static final long MIN_PAUSE_MILLIS = 60_000;
    /** Each step walks every index, so the steps over a deep backlog are further apart. */
    private static final long REFERENCES_PER_MILLI_OF_INTERVAL = 100;
    /** The pause between two passes, as a multiple of the last pass's duration. */
    private static final int PAUSE_FACTOR = 10;

    private static final int BYTES_PER_READ = 1 << 20;

    private final JournalSegments segments;
    private final PageFiles pages;
    private final BlobReader blobs;
    private final DamageLog damage;
    private long nextAddress;
    private long passBeganAtMillis;
    private long steppedAtMillis;
    private long intervalMillis;

    Scrubber(JournalSegments segments, PageFiles pages, BlobReader blobs, DamageLog damage) {
        this.segments = segments;
        this.pages = pages;
        this.blobs = blobs;
        this.damage = damage;
    }

    /**
     * Verifies one segment if that is due, and returns the time of the next step. With nothing live that is never, so
     * that no checkpoint is taken just for scrubbing.
     */
    long stepIfDue(Snapshot snapshot, long nowMillis) {
        if (nowMillis >= steppedAtMillis && nowMillis < steppedAtMillis + intervalMillis) {
            return steppedAtMillis + intervalMillis;
        }
        steppedAtMillis = nowMillis;
        intervalMillis = MIN_STEP_MILLIS;
        if (nextAddress == 0) {
            passBeganAtMillis = nowMillis;
            snapshot.forEachIndex((index, layout) -> pages.forEach(index, layout, element -> {}));
        }
        NextSegment next = new NextSegment();
        snapshot.forEachLive(pages, blobs, next);
        boolean foundNothingLive = next.references == 0;
        if (next.live != null) {
            verify(next.live, snapshot);
        }
        nextAddress = next.hasLater ? next.end : 0;
        long pause = Math.max(MIN_PAUSE_MILLIS, PAUSE_FACTOR * (nowMillis - passBeganAtMillis));
        intervalMillis = Math.max(
                next.hasLater || foundNothingLive ? MIN_STEP_MILLIS : pause,
                next.references / REFERENCES_PER_MILLI_OF_INTERVAL);
        return foundNothingLive ? Long.MAX_VALUE : nowMillis + intervalMillis;
    }

    private void verify(LiveBlobs live, Snapshot snapshot) {
        LongHashSet damaged = new LongHashSet();
        for (List<Extent> group : live.inGroupsOf(BYTES_PER_READ)) {
            Map<Long, byte[]> intact = blobs.readPresent(group);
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
